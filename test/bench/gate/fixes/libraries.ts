// Each library's latest patch releases that fix behaviour, change tests and are green before and after, about four
// at most. They were chosen before any was put to the gate. Do not drop one because the gate gets it wrong.
import type { Library } from "./replay.ts";

const words = (text: string) => text.trim().split(/\s+/);
const pairs = (text: string) => words(text).map((pair) => pair.split(">") as [string, string]);

export const LIBRARIES: Library[] = [
  {
    name: "qs",
    verify: "tape 'test/**/*.js'",
    uses: words(`
      tape es-value-fixtures for-each has-bigints has-override-mistake has-property-descriptors has-proto has-symbols
      iconv-lite mock-property object-inspect safer-buffer`),
    pairs: pairs("6.16.1>6.16.2 6.16.2>6.16.3 6.17.0>6.17.1 6.17.1>6.17.2"),
  },
  {
    name: "fast-uri",
    verify: "tape 'test/**/*.test.js'",
    uses: ["tape", "ajv"],
    pairs: pairs("4.2.0>4.2.1 4.2.1>4.2.2 4.2.2>4.2.3 4.2.3>4.2.4"),
  },
  {
    name: "object-inspect",
    verify: "tape 'test/*.js'",
    uses: words(`
      tape es-value-fixtures for-each functions-have-names globalthis has-symbols has-tostringtag make-arrow-function
      mock-property error-cause semver safer-buffer string.prototype.repeat`),
    pairs: pairs("1.12.1>1.12.2 1.13.0>1.13.1 1.13.2>1.13.3 1.13.3>1.13.4"),
  },
  {
    name: "minimist",
    verify: "tape 'test/**/*.js'",
    uses: ["tape"],
    pairs: pairs("1.2.1>1.2.2 1.2.2>1.2.3 1.2.5>1.2.6 1.2.7>1.2.8"),
  },
  {
    name: "url-join",
    verify: "mocha --require should",
    uses: ["mocha", "should"],
    pairs: pairs("2.0.1>2.0.2 2.0.2>2.0.3 2.0.3>2.0.4 2.0.4>2.0.5 4.0.0>4.0.1"),
  },
  {
    name: "fastq",
    verify: "tape test/test.js test/promise.js",
    uses: ["tape"],
    pairs: pairs("1.17.0>1.17.1 1.20.1>1.20.2"),
  },
  {
    name: "@fastify/proxy-addr",
    verify: "node --test test/*.test.js",
    uses: [],
    pairs: pairs("5.1.0>5.1.1 5.1.2>5.1.3"),
  },
  {
    name: "json-pointer",
    verify: "mocha",
    uses: ["mocha", "chai", "seamless-immutable"],
    pairs: pairs("0.6.0>0.6.1 0.6.1>0.6.2"),
  },
  { name: "hash.js", verify: "mocha test/*-test.js", uses: ["mocha"], pairs: pairs("1.1.5>1.1.6") },
];
