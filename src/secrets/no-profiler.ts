// The build puts this in place of secretlint's profiler, which keeps every mark of every scan for good.
export const secretLintProfiler = { mark(): void {} };
