// The build puts this in place of Octokit's table of every endpoint, which is slow to load. We name our routes.
export function restEndpointMethods(): object {
  return {};
}
