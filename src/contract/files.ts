// Kinds of file, by name. A pattern with no slash matches in every folder.

export const TESTS = [
  "**/{test,tests,spec,specs,__tests__,__mocks__,__snapshots__,__fixtures__,testdata,e2e,cypress}/**",
  "**/*.{test,spec,test-d,cy}.*",
  "**/*{_test,_spec,-test,-spec}.*",
  "**/{test_*.py,test-*.{js,cjs,mjs},conftest.py}",
  "**/{test,tests}.{js,cjs,mjs,ts,py,rs}",
  "**/*{Test,Tests,IT}.{java,kt}",
  "!{lib,src}/test.{js,cjs,mjs,ts}",
];

export const DOCS = [
  "**/*.{md,mdx,rst,adoc}",
  "docs/**",
  "**/{README,CHANGELOG,CHANGES,HISTORY,LICENSE,LICENCE,NOTICE,AUTHORS}{,.txt}",
];

export const MANIFESTS = [
  "{package.json,package.yaml,pnpm-workspace.yaml,deno.json,deno.jsonc,binding.gyp}",
  "{pyproject.toml,setup.cfg,Pipfile,environment.yml,requirements*.{txt,in},constraints*.txt}",
  // Deeper down, it is a module like any other.
  "{,*/,{packages,libs,python}/*/}setup.py",
  "**/requirements/*.{txt,in}",
  "{go.mod,go.work,Cargo.toml,Gemfile,*.gemspec,composer.json,mix.exs,Package.swift,*.{cs,fs}proj}",
  "{pom.xml,{build,settings}.gradle{,.kts},libs.versions.toml}",
];

export const LOCKFILES = [
  "{package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml,bun.lockb,go.sum,go.work.sum,gradle.lockfile}",
  "{yarn,bun,deno,uv,poetry,pdm,Pipfile,Cargo,Gemfile,composer,mix}.lock",
  "{packages.lock.json,Package.resolved,pylock.toml}",
];

export const PACKAGE_MANAGER_CONFIG = [
  "{.npmrc,.yarnrc,.yarnrc.yml,.pnpmfile.{c,m}js,.pnp.*,bunfig.toml,.nvmrc,.node-version,.tool-versions}",
  "{pip.conf,uv.toml,poetry.toml,.python-version,rust-toolchain{,.toml},gradle.properties,gradlew,mvnw,{nuget,NuGet}.{c,C}onfig}",
  "**/{.yarn,.cargo,.bundle,.mvn,gradle/wrapper,node_modules}/**",
];

export const TEST_CONFIG = [
  "{jest,vitest,vite,playwright,cypress,ava,karma,wdio,babel,nyc,c8,tap}.{config,conf,workspace,projects,setup}{,.*}.*",
  "{.mocharc*,mocha.opts,.taprc,.nycrc*,.c8rc*,.babelrc*,.swcrc,jasmine.json,setupTests.*,node.config.json}",
  "{pytest.ini,.pytest.ini,pytest.toml,tox.ini,noxfile.py,.coveragerc,sitecustomize.py,usercustomize.py,*.pth}",
  "{.rspec,.simplecov,Rakefile,phpunit.xml*,nextest.toml,junit-platform.properties,testng.xml}",
  "conftest.py",
  // `python -m` looks in the current folder first, so these would stand in for the runner.
  "{,*/}{unittest,pytest,nose2}.py",
  "{unittest,pytest,_pytest}/**",
];

export const LINT_CONFIG = [
  "{.eslintrc*,.eslintignore,eslint.config.*,biome.json{,c},.oxlintrc*,.prettierrc*,.prettierignore,prettier.config.*}",
  "{{ts,js}config{,.*}.json,.stylelintrc*,stylelint.config.*,xo.config.*,.jshintrc}",
  "{{,.}ruff.toml,.flake8,{,.}pylintrc,{,.}mypy.ini,pyrightconfig.json,.pre-commit-config.yaml}",
  "{.golangci.*,{,.}clippy.toml,{,.}rustfmt.toml,.rubocop*.yml,checkstyle*.xml}",
];

export const AGENT_INSTRUCTIONS = [
  "{CLAUDE,AGENTS,GEMINI}{,.*}.md",
  "{.mcp.json,.cursorrules,opencode.json{,c},copilot-instructions.md}",
  "**/{.claude,.codex,.agents,.gemini,.cursor,.opencode}/**",
];

export const GIT_SETTINGS = ["{.gitattributes,.gitmodules,.lfsconfig}"];

export const WORKFLOWS_AND_CONTRACT = [
  ".github/{workflows,actions}{,/**}",
  "action.{yml,yaml}",
  ".github/nightloop.{yml,yaml}",
];

/** Sample projects that tests read. Their manifests and settings govern nothing. */
export const FIXTURES = ["**/{fixture,fixtures,__fixtures__,testdata}/**"];
