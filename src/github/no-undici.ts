// The build puts this in place of undici. The @actions packages import it at start-up, for a fetch that we replace.
function unused(): never {
  throw new Error("undici is not in the bundle. Make requests with plainFetch or @actions/http-client.");
}

export { unused as fetch, unused as ProxyAgent };
