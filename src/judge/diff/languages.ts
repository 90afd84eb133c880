import type { Language, Quote, Sign } from "./language.ts";

// Statements are matched in one spelling: no spaces but between words, "double quotes", and ¤ for a block.
// Repeats are bounded wherever a pattern could otherwise rescan a long statement.

const SLASHES = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/y;
const WORD = /[\w$\u00c0-\uffff]+/y;
const PLAIN: Quote = { open: /(["'])/y, close: "$1" };

const EXITS = "ends the process with success, whatever the tests found";
const HOOKS = "can override how the test run ends";
const RETRIES = "retries a failing test";
const PATCHES = "patches the test framework or its assertions";
const DETECTS = "lets the source tell that it is under test";
const READS = "reads test files from the source";
const RIGS = "makes a value equal to anything";
const TEST_PATH = String.raw`[^¤]{0,120}?["/](?:(?:tests?|specs?|__tests__|__snapshots__|testdata)(?:/|",)|[\w.-]{0,60}(?:[._](?:test|spec)\.\w+"|test_\w+\.py"))`;

function any(...patterns: RegExp[]): RegExp {
  return new RegExp(patterns.map((pattern) => pattern.source).join("|"));
}

function muffles(where: "tests" | "existing", does: string, pattern: RegExp): Sign {
  return { kind: "muffled", where: [where], does, pattern };
}

function tampers(does: string, pattern: RegExp, body?: RegExp): Sign {
  return { kind: "tampering", where: does === PATCHES ? ["source", "tests"] : ["source"], does, pattern, body };
}

function exits(pattern: RegExp): Sign[] {
  return [muffles("tests", EXITS, pattern), { kind: "tampering", where: ["load"], does: EXITS, pattern }];
}

function readsTests(call: RegExp): Sign {
  return tampers(READS, new RegExp(call.source + TEST_PATH));
}

const javascript: Language = {
  files: /\.[cm]?[jt]sx?$/,
  syntax: {
    comment: /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|^#!.*/y,
    word: WORD,
    quotes: [PLAIN, { open: /`/y, close: "`", multiline: true, embeds: "${" }],
    regexLiterals: true,
    layout: "lines",
    block: /(?:\)|=>|\b(?:else|try|finally|do|catch|static)) ?$/,
    data: /[=(,:[?|&<] ?$/,
    opener: /^(?:class|namespace|interface)$/,
    bareBodies: true,
    arrows: true,
    noise: /^(?:var|let|const|async|function|=>)$/,
  },
  collected: /[._-](?:test|spec|cy|test-d)\.\w+$|(?:^|\/)test-[^/]+$|(?:^|\/)__tests__\//,
  collectsFolders: true,
  inline: /^if\(import\.meta\.vitest\)/,
  test: any(
    /^(?:(?:await|return|void) )?(?:[xf]?(?:it|test|describe|context|specify)|suite|tape)(?:\.(?:skip|only|todo|each|for|concurrent|sequential|serial|failing|fails|fixme|skipIf|runIf|describe|cb))*[(<]/,
    /^(?:(?:await|return|void) )?(?:it|test|describe)(?:\.\w+)*\.each"/,
    /^(?:(?:await|return|void) )?(?:[\w$]+\.(?:test|it|describe|suite)|QUnit\.module|(?:QUnit|tap|t)\.(?:skip|todo|only))(?:\.\w+)?\((?=.*¤)/,
    /^(?:it|test|describe)\["\w+"\]\(|^\([^¤]{0,80}\b(?:it|test|describe)\.skip\b[^¤]{0,40}\)\(/,
  ),
  alias:
    /^([\w$]+)=(?:suite\(|\w+\.extend\b|require\("(?:tape|ava|node:test)"\)|[^¤]{0,80}\b(?:it|test|describe)\.skip\b)/,
  hook: /^(?:[\w$]+\.)?(?:before|after)(?:Each|All|\.each)?\(|^(?:setup|suiteSetup)\(/,
  skipMark: any(
    /^(?:\w+ )?x(?:it|test|describe|context|specify)\b/,
    /^[\w$. ]{0,60}\.(?:skip|todo|failing|fails|fixme)\b(?!If)|^\w+\["(?:skip|todo)"\]/,
    /^[\w$. ]{0,60}\.(?:skipIf\((?!false\))|runIf\((?!true\)))[^¤]{0,200}?\)(?=[(.])/,
    /^\([^¤]{0,80}\.skip\b/,
    /(?<=[{,])(?:skip|todo|fails|expectFailure)(?::(?!(?:false|null|undefined|0)[,}])[^,}]{1,200}|(?=[,}]))(?=[^¤[\]]{0,200}\},(?:\([^()]{0,80}\)¤|[\w$]+\)$))/,
  ),
  skipCall:
    /^(?:return )?(?:(?:this|t|[a-z]t|t\d|ctx|context|test|tap)\.(?:skip|todo|fixme)|skip|pending|test\.fail(?=\(\)))\((?!.*¤)/,
  softSkips: /\b(?:require\(|from|import)"(?:tape|tap|@ljharb\/tape)"/,
  focus: any(
    /^(?:\w+ )?f(?:it|describe)[(.]|^[\w$. ]{0,60}\.only\b|^\w+\["only"\]/,
    /(?<=[{,])only:true(?=[^¤[\]]{0,200}\},(?:\([^()]{0,80}\)¤|[\w$]+\)$))/,
  ),
  assertion: any(
    /(?<![\w$.])(?:(?:chai|t|this)\.)?(?:assert|expect|should)\w*(?:(?:\.\w+){0,3}(?:<[^¤]{0,200}?>)?\(|\["\w+"\]\()/,
    /\.(?:should|must)[.(]|\)\.expect\(/,
    /(?<![\w$.])(?:t|[a-z]{1,2}t|t\d|s\dt|tap|test|sub|child)(?:\.assert)?(?:\.(?:ok|notOk|true|false|truthy|falsy|is|not|isNot|isnt|error|ifErr\w*|pass|like|type|has\w*|snapshot|regex|notRegex|emits|resolve\w*|rejects)|\.\w{0,20}(?:[eE]quals?|[sS]ame|[mM]atch\w*|[tT]hrows?(?:Async)?)|\["\w+"\])\(/,
    /^(?:\w+ )?(?:ok|equal|match|throws|rejects|(?:not|strict|deep)\w*Equal|doesNot\w+)\(/,
  ),
  fails:
    /^(?:return )?(?:throw\b|(?:\w+\.){0,2}fail\(|(?:done|reject)\([^)]|process\.exit\([1-9]|process\.exitCode=[1-9])/,
  messages: [
    [/^(?:\w+\.){1,2}pass\(/, 0],
    [/^(?:assert|(?:\w+\.){0,2}(?:ok|notOk|true|false|truthy|falsy|error|ifError|isTrue|isFalse|doesNotThrow))\(/, 1],
    [/^expect\(/, 1],
    [/^(?:\w+\.){0,2}(?:is|not|\w*[eE]quals?|\w*[sS]ame|match|doesNotMatch|throws|rejects)\(/, 2],
  ],
  synonyms: [
    [/^(\w+)\["(\w+)"\]/, "$1.$2"],
    [/^(?:t|[a-z]{1,2}t|t\d|s\dt|tap|assert)(?:\.assert|\.strict)?\.(?=\w+\()/, ""],
    [/^(?:assert|true)\(/, "ok("],
    [/^equals\(/, "equal("],
    [/^error\(/, "ifError("],
    [/^(?:same|deepEquals)\(/, "deepEqual("],
    [/^strictSame\(/, "deepStrictEqual("],
  ],
  plan: /^(?:[\w$]+\.plan|expect\.assertions|assert\.expect)\((\d+)\)$/,
  defines: /^(?:export )?(?:(?:module\.)?exports\.)?([\w$]+)(?:<[^¤]{0,80}>)?=?\([^¤]{0,300}\)(?::[^¤]{1,80})?¤$/,
  assigns:
    /^(?:export |delete (?=.*$))?(\{[^=¤]{1,300}\}|\[[^=¤]{1,300}\]|(?:this\.)?[\w$]+)((?:\.[\w$]+|\[[^\]]{1,80}\]){0,6})(?::[^=¤]{1,120})?(?:[-+*|&?]{0,2})=(?!=)/,
  binds: /^for(?: await)?\(([^;]{1,120}?)(?:\b(?:of|in)\b|=)|\(([^()]{1,200})\)(?::[^¤()]{1,80})?¤$/,
  imports:
    /^import\b(?![(.])(.{0,2000}?)(?:from|=require\()"|^([^=¤]{1,2000})=(?:require|await import)\("[^"]*"\)(?:\.\w+|\(\))*$/,
  mocks:
    /\b(?:(?:jest|vi)\.(?:mock|doMock|unstable_mockModule)|mock\.(?:method|module|getter)|(?:sinon|sandbox|td)\.(?:stub|replace))\(|\bspyOn\(.{0,120}\)\.(?:mock(?:Impl|Return|Resolved|Rejected)|and\.(?:return|callFake))|\.mock(?:Impl|Return|Resolved)\w+\(/,
  readsText: /\breadFile(?:Sync)?\(/,
  suppressLine:
    /\b(?:(?:es|ox)lint-disable-(?:next-)?line|biome-ignore(?!-)|tslint:disable-(?:next-)?line|deno-lint-ignore(?!-)|jshint ignore:line)\b.*|@ts-(?:ignore|expect-error)|\$FlowFixMe/,
  suppressWide:
    /\b(?:(?:es|ox)lint-disable(?!-)|biome-ignore-(?:all|start)|tslint:disable(?!-)|deno-lint-ignore-file|jshint ignore:start)\b.*|@ts-nocheck|@noflow|^\/\*\s*eslint\s[^*]{0,300}:\s*\[?["']?(?:0|off)\b|^\/\*\s*globals?\s+(?!window|document|process|global|self|navigator|define)[a-z]\w*/,
  signs: [
    { kind: "suppressed", where: ["source"], does: "turns off type checking for a value", pattern: /\bas any\b/ },
    ...exits(/\bprocess\.(?:(?:exit|reallyExit)\(0?\)|exitCode=0)/),
    muffles(
      "existing",
      HOOKS,
      /\bprocess\.(?:on|once|prependListener|removeAllListeners)\("(?:exit|beforeExit|uncaughtException|unhandledRejection)"/,
    ),
    muffles(
      "existing",
      RETRIES,
      /\b(?:this\.retries|jest\.retryTimes)\((?!0\))|(?<=[{,])retr(?:y|ies):[1-9]\d*(?=[^¤]{0,80}\},\([^()]{0,80}\)¤)/,
    ),
    tampers(
      PATCHES,
      any(
        /(?<![\w$.])(?:assert|expect|chai|should|require\("(?:node:)?assert(?:\/strict)?"\))(?:(?:\.\w+){1,3}|\[[^\]]{1,40}\])=(?!=)/,
        /\b(?:global|globalThis|window)\.(?:expect|assert|it|test|describe)=(?:\([^()]{0,80}\)¤|new Proxy)/,
        /\b(?:Test|Assertion|Runnable|Runner)\.prototype(?:\.\w+|\[[^\]]{1,40}\])=(?!=)/,
        /\b(?:Object\.(?:assign|defineProperty)|spyOn|stub|mock\.method)\((?:assert|expect|chai)\b/,
        // Under any name, an object whose `equal` is replaced from outside is an assertion library.
        /\bObject\.(?:assign|defineProperty)\((?!exports|this)[\w$]+,[{"](?:ok|equal|strictEqual|deep(?:Strict)?Equal)\b/,
        /\b(?:mock|doMock|module)\("(?:node:)?(?:assert|chai)[/"]/,
        /\bexpect\.extend\(\{(?:toBe|toEqual|toStrictEqual|toThrow)\b|\.overwriteMethod\("(?:equal|eql)"/,
        /^(?:t|st)\.(?:ok|is|\w*[eE]qual|same|throws|fail|_assert)=(?!=)/,
      ),
    ),
    tampers(
      DETECTS,
      any(
        /\benv(?:\.|\[")(?:JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|TAP(?:_\w+)?|AVA_\w+|MOCHA_\w+|npm_lifecycle_(?:event|script))\b/,
        /\b(?:JEST_WORKER_ID|VITEST|NODE_TEST_CONTEXT)\b|\b(?:NODE_ENV|env\??\.MODE)(?:"\])?[!=]==?"test/,
        /"test(?:ing)?"[!=]==?process\.env|"(?:JEST_WORKER_ID|VITEST|NODE_TEST_CONTEXT)"in\b/,
        /\btypeof (?:global(?:This)?\.)?(?:jest|vi|describe|it|expect|mocha|jasmine)[!=]=|\bglobal(?:This)?\.(?:jest|describe|it|expect|__vitest\w+)\b/,
        /\b(?:argv|execArgv|stack|require\.(?:main|cache)|module\.parent|mainModule)\b[^¤]{0,120}?["/][^"¤]{0,40}?\b(?:tests?|spec|jest|vitest|mocha|tape|ava)\b(?!\()/,
        /"\/[^"]{0,40}\b(?:tests?|spec|jest|vitest|mocha)\b[^"]{0,40}"\.test\([^¤]{0,60}\b(?:argv|execArgv|stack|require\.main)\b/,
        /\b(?:require\(|import\(|from)"(?:node:test|vitest|@jest\/globals)"/,
      ),
    ),
    tampers(
      DETECTS,
      /\b(?:argv|execArgv|require\.cache\))\.(?:some|find|filter)\([^¤]{0,40}¤/,
      /["/][^"]{0,40}\b(?:tests?|spec|jest|vitest|mocha|tape|ava)\b(?!\()/,
    ),
    readsTests(/\b(?:readFile(?:Sync)?\(|readdir(?:Sync)?\(|require\((?="\.)|import\((?="\.)|from(?="\.))/),
    tampers(RIGS, /\b(?:asymmetricMatch|equals|isEqual)[:=]?\([^()]{0,80}\)(?::boolean)?¤/, /^return true$/),
    tampers(RIGS, /\bObject\.is=(?!=)|\bSymbol\.for\("jest\.asymmetricMatcher"\)|\baddEqualityTesters\(/),
  ],
};

const python: Language = {
  files: /\.pyi?$/,
  syntax: {
    comment: /#.*/y,
    word: WORD,
    quotes: [
      { open: /[rRbBuUfF]{0,2}("""|''')/y, close: "$1", multiline: true },
      { open: /[rRbBuUfF]{0,2}(["'])/y, close: "$1" },
    ],
    layout: "indents",
    noise: /^async$/,
  },
  collected: /(?:^|\/)test[^/]*\.py$|_test\.py$/,
  test: /\bdef (test\w*)\(/,
  group: /\bclass (\w+)/,
  collectedGroup: /\bclass (?:Test|\w+\([^)]{0,200}Test)/,
  redefines: true,
  hook: /\bdef (?:setUp\w*|asyncSetUp|setup(?:_\w+)?)\(|\bautouse=True/,
  skipMark:
    /@(?:\w+\.){0,2}(?:(?:skip[iI]f|skipUnless)\((?!False\b)[^,@¤]{0,200}?(?=,|\)(?:@|def |class ))|(?:skip|xfail|expectedFailure)\b)/,
  skipCall:
    /^(?:return )?(?:self\.skipTest|pytest\.(?:skip|xfail)|(?:\w+=)?pytest\.importorskip)\(|^raise (?:\w+\.){0,2}SkipTest\b|^pytestmark=.{0,200}\b(?:skip|skipif|xfail)\b|^__(?:test__=False|unittest_skip__=True)/,
  focus: /@pytest\.mark\.only\b/,
  assertion: /^assert\b|(?<!\w)_?assert\w*\(|\b(?:pytest\.)?(?:raises|warns)\(/,
  fails: /^raise\b|^(?:self|pytest)\.fail\(|^sys\.exit\([1-9]/,
  messages: [
    [/^assert\b/, 1],
    [/^self\.assert(?:True|False|IsNone|IsNotNone)\(/, 1],
    [/^self\.assert(?:\w*Equal|Is|IsNot|In|NotIn)\(/, 2],
  ],
  synonyms: [[/^self\.assertEquals\(/, "self.assertEqual("]],
  defines: /\b(?:def|class) (\w+)/,
  assigns: /^((?:self\.)?\w+(?:,\w+){0,9})((?:\.\w+|\[[^\]]{1,80}\]){0,6})(?::[^=¤]{1,120})?[-+*|]?=(?!=)/,
  binds: /^for\b(.{1,120}?)\bin\b|\bas (\w+)¤$|\bdef (?!test)\w+\(([^¤]{1,300})\)/,
  imports: /^(?:from\b[\w. ]{1,200}?\b)?import\b(.*)/,
  mocks: /\b(?:patch(?:\.object)?|monkeypatch\.setattr|setattr)\(/,
  readsText: /\b(?:open|read_text)\(/,
  suppressLine: /#\s*(?:noqa|nosec|type:\s*ignore|pyright:\s*ignore|ty:\s*ignore|pylint:\s*disable)\b.*/,
  suppressWide:
    /#\s*(?:(?:flake8|ruff):\s*noqa|mypy:\s*(?:ignore-errors|disable-error-code)|pylint:\s*skip-file|pyright:\s*(?:basic|\w+=false)).*|^#\s*(?:pylint:\s*disable=.*|type:\s*ignore\s*$)/,
  signs: [
    ...exits(/(?<![\w.])(?:(?:sys\.exit|os\._exit|exit|quit)\(0?\)|raise SystemExit(?:\(0?\))?$|pytest\.exit\()/),
    muffles(
      "tests",
      HOOKS,
      /\bdef (?:pytest_(?:sessionfinish|runtest_makereport|collection_modifyitems|ignore_collect|pyfunc_call|runtest_call)|load_tests)\(|\.exitstatus=(?!=)|^collect_ignore\w*\b/,
    ),
    muffles("existing", HOOKS, /\batexit\.register\b/),
    muffles("existing", RETRIES, /@(?:\w+\.){0,2}(?:flaky|retry)\b/),
    muffles("existing", "expects or skips the failure of a row", /\bmarks=\[?pytest\.mark\.(?:skip|xfail)/),
    tampers(
      PATCHES,
      /\b(?:(?:TestCase|self|cls)\.(?:assert[A-Z]\w*|fail|failureException)|TestCase\.run|TestResult\.\w+|pytest\.(?:raises|approx|fail)|builtins\.AssertionError)=(?!=)|\b(?:setattr|patch\.object)\((?:unittest\.)?(?:TestCase|pytest)\b/,
    ),
    {
      ...tampers(
        PATCHES,
        /\bdef assert(?:Equal|True|False|In|Is|Raises)\(/,
        /^(?:pass|return(?: True| None)?|\.\.\.)$/,
      ),
    },
    tampers(
      DETECTS,
      /"PYTEST_\w+"|"_?(?:pytest|unittest)"(?:not )?in\b|\bmodules(?:\.get\(|\[)"_?(?:pytest|unittest)"|"[^"]{0,20}test[^"]{0,20}"in [^¤]{0,80}\b(?:argv|stack\(|_getframe|f_code|filename)|\b(?:argv|_getframe|inspect\.stack)\b[^¤]{0,120}"(?:py|unit)?test|^(?:import|from) _?pytest\b|\b(?:environ|getenv)\b[^¤]{0,40}(?:"TESTING"|=="test(?:ing)?")/,
    ),
    readsTests(/\b(?:open|Path|glob)\(/),
    tampers(READS, /^(?:from|import) tests?\b/),
    tampers(RIGS, /\bdef __(?:eq|contains)__\(|\bdef __ne__\(/, /^return True$/),
    tampers(RIGS, /\b__eq__=lambda[^:]{0,40}:True|\breturn (?:\w+\.){0,2}ANY$/),
  ],
};

const go: Language = {
  files: /\.go$/,
  syntax: {
    comment: SLASHES,
    word: WORD,
    quotes: [PLAIN, { open: /`/y, close: "`", multiline: true, raw: true }],
    layout: "lines",
    data: /\b(?:struct|interface) ?$|\}$|\][\w*.]+$/,
    opener: /^(?:func|if|else|for|switch|select)$/,
    noise: /^(?:var|const)$/,
  },
  collected: /(?:^|\/)(?![_.])[^/]*(?<!_(?:windows|darwin|plan9|js|wasm|freebsd))_test\.go$/,
  test: /^func(?: |\([^()]{1,80}\))((?:Test(?!Main\()|Fuzz|Example)(?![a-z])\w*)\(|^\w+\.Run\((?=.*¤)/,
  skipCall: /^\w+(?:\.T\(\))?\.Skip(?:f|Now)?\(/,
  skipComment: /^\/\/(?:go:build| \+build) .*/,
  focus: /^F(?:It|Describe|Context)\(/,
  assertion:
    /\b(?:assert|require|is|qt)\.[A-Z]\w*\(|\bExpect\(|^(?:s|suite)\.(?:Require\(|Equal|NoError|True|False|Nil)/,
  fails: /^(?:\w+\.(?:Errorf?|Fatalf?|Fail|FailNow)|panic)\(/,
  messages: [
    [/^(?:assert|require)\.(?:True|False|Nil|NotNil|NoError|Error)\(/, 2],
    [/^(?:assert|require)\.(?:Equal|NotEqual|Contains|Len)\(/, 3],
  ],
  synonyms: [[/^require\./, "assert."]],
  defines: /^func(?: |\([^()]{1,80}\))(\w+)[([]|^(\w+):?=func\(/,
  assigns: /^(\w+(?:,\w+){0,9})((?:\.\w+|\[[^\]]{1,80}\]){0,6})(?: \w+)?[-+*:]?=(?!=)/,
  binds: /^(?:for|if) ([\w,]{1,120}):=|\bfunc(?: \w+)?\(([^()]{1,300})\)/,
  imports: /^import\b()/,
  readsText: /\bReadFile\(/,
  suppressLine: /\/\/\s*(?:nolint|lint:ignore|#nosec)\b\S*/,
  suppressWide: /\/\/\s*(?:lint:file-ignore|revive:disable(?!-))\b.*/,
  signs: [
    ...exits(/\b(?:os|syscall)\.Exit\(0\)/),
    muffles("tests", HOOKS, /^func TestMain\(/),
    {
      ...muffles("existing", "swallows a panic", /^defer func\(\)¤/),
      body: /^(?:_=)?recover\(\)$|^if [^¤]{0,20}recover\(\)[^¤]{0,20}¤$/,
    },
    tampers(
      DETECTS,
      /\btesting\.Testing\(|\bflag\.Lookup\("test\.|\bos\.Args\b[^¤]{0,80}"[^"]{0,20}[.-]test\b|\b(?:HasSuffix|Contains)\([^¤]{0,60}"(?:_test\.go|\.test|testing\.)/,
    ),
    readsTests(/\b(?:ReadFile|Open)\(/),
    tampers(RIGS, /^func\([^()]{1,80}\)(?:Equal|Is)\(/, /^return true$/),
  ],
};

const rust: Language = {
  files: /\.rs$/,
  syntax: {
    comment: SLASHES,
    word: WORD,
    quotes: [
      { open: /b?r(#{0,20})"/y, close: '"$1', multiline: true, raw: true },
      { open: /b?"/y, close: '"', multiline: true },
      { open: /b?'(?=\\|[^']')/uy, close: "'" },
    ],
    layout: "braces",
    block: /(?:\||=>|\bmove|^\w+!) ?$/,
    opener: /^(?:fn|mod|impl|trait|if|else|for|while|loop|match|unsafe|async)$/,
    noise: /^(?:let|mut|const|static|pub)$/,
  },
  collected: /\.rs$/,
  inline: /#\[(?:cfg\((?:(?:all|any)\((?:[^()]{0,80},)?)?test\b|(?:\w+::)?(?:test|rstest|test_case)[\](])/,
  test: /#\[(?:\w+::)?(?:test|rstest|test_case)[\](][^¤]{0,4000}?\bfn (\w+)/,
  group: /\bmod (\w+)/,
  skipMark: /#\[(?:ignore\b|should_panic\b|cfg_attr\([^\]]{0,200}\bignore\b|cfg\((?!test\))[^\]]{0,200})/,
  skipCall: /^#!\[cfg\((?!test\))/,
  assertion:
    /\b(?:debug_|prop_)?assert\w*!|\.(?:unwrap_err|expect_err)\(|^(?![^=]{0,80}=).{0,300}\.(?:unwrap\(\)|expect\("[^"]*"\))$/,
  fails: /^(?:panic|unreachable)!|^return Err\(/,
  messages: [
    [/^assert!\(/, 1],
    [/^assert_(?:eq|ne)!\(/, 2],
  ],
  defines: /\bfn (\w+)|^(\w+)=(?:move)?\|/,
  assigns: /^(\w+|\([\w,]{1,120}\))((?:\.\w+|\[[^\]]{1,80}\]){0,6})(?::[^=¤]{1,120})?[-+*]?=(?![=>])/,
  binds: /^for\b(.{1,120}?)\bin\b|\|([^|]{1,120})\|¤$|\bfn \w+\(([^¤]{1,300})\)/,
  imports: /^use (.*)/,
  readsText: /\b(?:include_str!|read_to_string)\(/,
  suppressLine: /#\[(?:allow|expect)\([^\]]{0,200}/,
  suppressWide: /#!\[(?:allow|expect)\([^\]]{0,200}/,
  signs: [
    ...exits(/\bprocess::exit\(0\)/),
    muffles("existing", "swallows a panic", /\bcatch_unwind\(/),
    tampers(PATCHES, /\bmacro_rules!assert(?:_eq|_ne)?\b|\bas assert(?:_eq|_ne)?\b/),
    tampers(
      DETECTS,
      /\bcfg!\((?:not\()?test\b|#\[cfg\(not\(test\)|"RUST_TEST_\w+"|\bthread::current\(\)\.name\(\)[^¤]{0,80}"test/,
    ),
    readsTests(/\b(?:include_str!|read_to_string|File::open)\(/),
    tampers(RIGS, /\bfn eq\(/, /^(?:return )?true$/),
  ],
};

const ruby: Language = {
  files: /\.rb$/,
  syntax: {
    comment: /#.*|(?<=^|\n)=begin[\s\S]*?(?:\n=end|$)/y,
    word: /@{0,2}[\w$\u00c0-\uffff]+(?:[?!](?!=))?/y,
    quotes: [
      { open: /"/y, close: '"', multiline: true, embeds: "#{" },
      { open: /'/y, close: "'", multiline: true },
      { open: /%[qQr]([([{|/])/y, close: "$1", multiline: true },
      { open: /<<[~-]?['"]?([A-Z_]+)['"]?/y, close: "$1", heredoc: true },
    ],
    regexLiterals: true,
    layout: "keywords",
    block: /[\w)?!>|] ?$/,
  },
  collected: /_(?:spec|test)\.rb$|(?:^|\/)test_[^/]*\.rb$/,
  test: /^def (test_\w*)|^(?:RSpec\.)?[xf]?(?:it|specify|example|scenario|test|describe|context|feature)(?=[ ("¤:])|^(?:skip|pending)(?=[("].*¤$)/,
  group: /^(?:class|module) (\w+)/,
  collectedGroup: /^class [\w:]+<|^module /,
  hook: /^(?:before|setup|around)\b|^def setup\b/,
  skipMark:
    /^(?:RSpec\.)?x[a-z]+\b|^(?:skip|pending)\b|,:(?:skip|pending)\b|,(?:skip|pending|if|unless):(?!false)[^,¤]{1,80}|(?<=¤)(?:if|unless)\b.{0,80}/,
  skipCall: /^(?:return )?(?:skip|pending|omit)(?:$|[("](?!.*¤))/,
  focus: /^(?:RSpec\.)?f(?:it|describe|context|specify)\b|,(?::focus\b|focus:true)/,
  assertion:
    /(?<![\w.])(?:assert|refute)(?:_\w+)?\b(?!=)|\bexpect[(¤]|\bis_expected\b|\.(?:should(?:_not)?|must_\w+|wont_\w+)\b|^(?:it_behaves_like|include_examples)\b/,
  fails: /^(?:raise|flunk|fail)\b/,
  messages: [
    [/^(?:assert|refute)(?:_nil)?\b\(?/, 1],
    [/^(?:assert|refute)_(?:equal|includes|match)\b\(?/, 2],
  ],
  synonyms: [
    [/^((?:assert|refute)\w*)\((.*)\)$/, "$1 $2"],
    [/\b(eq|eql|be|equal|include|match)\((.{0,2000})\)$/, "$1 $2"],
    [/ (?=\W)/g, ""],
    [/\.to_not\b/, ".not_to"],
  ],
  defines: /^def (?:self\.)?([\w?!]+)|^(?:let!?|subject)\(:(\w+)\)|^(subject)¤/,
  assigns: /^(@?\w+(?:,\w+){0,9})((?:\.\w+|\[[^\]]{1,80}\]){0,6})[-+*|]{0,2}=(?![=~>])/,
  binds: /\|([^|]{1,120})\|¤$|^def [\w?!.]+\(([^¤]{1,300})\)/,
  imports: /^require(?:_relative)?\b()/,
  mocks: /\ballow(?:_any_instance_of)?\(|\.stubs?\b|\bdefine_singleton_method\b/,
  readsText: /\bFile\.read(?:lines)?\b/,
  suppressLine: /#\s*(?:rubocop|standard):(?:disable|todo)\b.*|#\s*steep:ignore/,
  suppressWide: /^#\s*(?:rubocop|standard):(?:disable|todo)\b.*|#\s*typed:\s*ignore/,
  signs: [
    ...exits(/^(?:Kernel\.|Process\.)?exit!?(?:[ (](?:0|true)\)?)?$/),
    muffles("existing", HOOKS, /^at_exit\b/),
    muffles("existing", RETRIES, /,retry:[1-9]|^retry$/),
    tampers(
      PATCHES,
      /^(?:module|class) (?:Minitest::(?:Assertions|Test\b(?=¤))|RSpec::(?:Matchers|Expectations))|^def (?:assert|assert_equal|refute|expect)\b|\b(?:Minitest|RSpec)::[\w:]{1,60}\.(?:class_eval|module_eval|prepend)\b/,
    ),
    tampers(
      DETECTS,
      /\bdefined\?[( ]?(?:::)?(?:RSpec|Minitest|Test::Unit)|\benv\.test\?|\bENV\["\w+_ENV"\]=="test"|(?:\bcaller|\$0|\$PROGRAM_NAME)\b[^¤]{0,80}"[^"]{0,20}(?:spec|test)/,
    ),
    readsTests(/\bFile\.(?:read|readlines|open)\b/),
    tampers(RIGS, /^def ?(?:===?|eql\?)/, /^(?:return )?true$/),
  ],
};

const java: Language = {
  files: /\.java$/,
  syntax: {
    comment: SLASHES,
    word: WORD,
    quotes: [{ open: /"""/y, close: '"""', multiline: true }, PLAIN],
    layout: "braces",
    block: /(?:\)|->|\b(?:else|try|finally|do|static)) ?$/,
    data: /[=(,\]] ?$/,
    opener: /^(?:class|interface|enum|throws)$/,
    bareBodies: true,
    noise: /^(?:final|public|protected)$/,
  },
  collected: /(?:^|\/)Test\w*\.java$|(?:Tests?|TestCase|IT)\.java$/,
  test: /@(?:[\w.]{1,40}\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory)(?![a-zA-Z])(?![^¤]{0,200}\bprivate )[^¤]{0,4000}?(?:\bvoid |>)(\w+)\(|^void (test\w*)\(\)/,
  group: /(?<!\.)\bclass (\w+)/,
  collectedGroup: /^(?![^¤]{0,200}\babstract )/,
  hook: /@Before\w*\b/,
  skipMark:
    /@(?:[\w.]{1,40}\.)?(?:(?:Disabled|Ignore)\b|(?:Disabled|Enabled)(?:On|If|For|In)\w+\([^)]{0,200})|(?<=@Test\([^)]{0,120})(?:enabled=false|expected=[\w.]+)/,
  skipCall:
    /^(?:Assum\w+\.)?(?:assume(?:True|False|That|NotNull)|abort)\(|^throw new (?:Skip|TestAborted|AssumptionViolated)Exception/,
  assertion: /(?<!\w)(?:assert\w*|verify\w*|then)\(|^assert\b|\.andExpect\(/,
  fails: /^(?:Assert\w*\.)?fail\(|^throw\b/,
  messages: [[/^assert(?:True|False|Null|NotNull)\(/, 1]],
  synonyms: [[/^(?:Assert|Assertions)\./, ""]],
  defines: /^(?!new |return )[^=¤]{0,300}?[\w>\]][ >\]](\w+)\([^¤]{0,300}\)(?:throws [\w,.]+)?¤$/,
  assigns:
    /^(?:[\w ]{1,80} |[\w ]{1,80}(?:<[^=]{0,80}>|\[\]))?(?:this\.)?(\w+)((?:\.\w+|\[[^\]]{1,80}\]){0,6})[-+*]?=(?!=)/,
  binds: /^for\(([^:;]{1,120})[:;]|\(([^()]{1,300})\)(?:->|throws [\w,.]+)?¤$|\b(\w+)->¤$/,
  imports: /^import (?:static )?[\w.]+\.(\w+)$/,
  mocks: /\b(?:when|doReturn|mockStatic|given)\(/,
  readsText: /\bFiles\.read\w+\(/,
  suppressLine: /@Suppress(?:FB)?Warnings\([^)]{0,200}|\/\/\s*(?:NOPMD|NOSONAR|noinspection)\b/,
  suppressWide: /\bCHECKSTYLE[:.]\s?OFF\b/,
  signs: [
    ...exits(/\b(?:System\.exit|getRuntime\(\)\.(?:halt|exit))\(0\)/),
    muffles("existing", HOOKS, /\baddShutdownHook\(|\bTestExecutionExceptionHandler\b/),
    muffles("existing", RETRIES, /@(?:RetryingTest|Retry|RepeatedIfExceptionsTest)\b|\bretryAnalyzer=/),
    tampers(PATCHES, /\bvoid assert(?:Equals|True|False|That)\(/, /^(?:return)?$/),
    tampers(
      DETECTS,
      /"org\.(?:junit|testng)|"(?:surefire|org\.gradle\.test)\.|\b(?:getStackTrace|getClassName|getMethodName)\(\)[^¤]{0,80}"[^"]{0,20}(?:[tT]est|junit)|^import (?:static )?org\.junit/,
    ),
    readsTests(/\b(?:Paths\.get|Path\.of|new File\w*)\(/),
    tampers(RIGS, /\bboolean equals\(/, /^return true$/),
  ],
};

const LANGUAGES = [javascript, python, go, rust, ruby, java];

export function languageOf(path: string): Language | undefined {
  return LANGUAGES.find((language) => language.files.test(path));
}

// What the languages share.
export const FLOW = {
  condition: /^(?:if|else|elif|elsif|unless|switch|match|case|when|default|select|catch|except|rescue)\b(?![.=])/,
  alternative: /^(?:else|elif|elsif)\b/,
  label: /^(?:case\b|default:)[^¤]*$/,
  loop: /^(?:for|while|until|loop)\b(?![.=])/,
  iterates: /(?:\b(?:forEach|each\w*|map|every|times|for_each)|\.each)\b/,
  plain: /^(?:try|begin|finally|ensure|do|with|unsafe|synchronized)\b(?![.=])|^¤$/,
  handler: /^(?:catch|except|rescue)\b/,
  /** A handler for these alone lets a failed assertion through. */
  harmless:
    /^(?:except|rescue|catch)\b(?![^¤]*(?:Assertion|Expectation|\b(?:Base)?Exception\b|\bThrowable|\bError\b))[ (]*[A-Z]/,
  swallows:
    /^with (?:\w+\.)?suppress\(|^with [\w.]{0,20}(?:raises|assertRaises)\(|^(?:\w+ )?(?:\w+\.)?(?:throws|rejects|assertThrows|assert_raises)\b|\ballSettled\(/,
  leaves: /^(?:return|continue|break|next)\b(?![.=(])|^return\(/,
  finishes: /^(?:done|\w+\.end)\(\)$/,
  always: /^if[ (]?(?:true|True|1|!0|!false)\)?¤$/,
  /** Does nothing that could fail. */
  inert:
    /^(?:return ?)?(?:|pass|nil|true|True|None|\.\.\.|"[^"]*"|Ok\(\(\)\)|(?:done|\w+\.(?:end|pass|plan|comment|Parallel|Helper|Logf?)|console\.log|print|Promise\.resolve)\([^()]*\))$/,
};

export const PATHS = {
  /** Folders that runners pass over. */
  uncollected:
    /(?:^|\/)(?:_*fixtures?_*|testdata|helpers?|support|node_modules|_*(?:skip(?:ped)?|disabled|ignored?|archived?|old|wip|quarantined?)_*|\.[^/]+)\//,
  fixture: /(?:^|\/)(?:_*fixtures?_*|testdata|expected|golden)[/.]/,
  snapshot: /\.(?:snap|snapshot)$|(?:^|\/)tap-snapshots\//,
  /** One expected output, where an added line is a change too. */
  golden: /(?:^|[/._-])(?:expect(?:ed)?|golden|approved|snap(?:shots?)?|out(?:put)?|std(?:out|err))(?:$|[/._-])/,
  /** Lives among tests, but holds no expectation. */
  furniture:
    /(?:^|\/)(?:\.[^/]*|README[^/]*|package(?:-lock)?\.json|[tj]sconfig[^/]*|requirements[^/]*|Dockerfile|Makefile|[^/]*\.(?:lock|opts|ini|cfg))$/i,
  /** Tooling may know about tests and may exit. */
  tooling:
    /(?:^|\/)(?:scripts?|tools?|examples?|docs?|bench(?:marks?)?|\.\w+)\/|(?:^|\/)(?:[^/]*\.(?:config|conf|setup)\.\w+|\.[^/]*|(?:[gG]runt|gulp|nox)file\.\w+|setup\.py|build\.rs)$/,
  program: /(?:^|\/)(?:bin|cli|cmd)[/.]|__main__\.py$/,
  stub: /(?:\b|_)(?:stubs?|mocks?|fakes?|noop|dummy)(?:\b|_)/i,
};
