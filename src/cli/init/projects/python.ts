import { posix } from "node:path";
import { quote } from "shell-quote";
import type { Folder } from "../folder.ts";
import { type Project, pinnedVersion, uses } from "./project.ts";

const USUAL_MINOR = 13;
const FOR_TESTS = ["test", "tests", "testing", "dev"];
const REQUIREMENTS =
  /^(requirements([-_.](dev|tests?))?|(dev|test)[-_]requirements|requirements\/(base|dev|tests?))\.txt$/;
const TEST_FILE = /(^|\/)(test[^/]*|[^/]*_test)\.py$/;

export function pythonProject(folder: Folder): Project | undefined {
  const requirements = folder.paths.filter((path) => REQUIREMENTS.test(path));
  if (requirements.length === 0 && !folder.has("pyproject.toml", "setup.py")) return undefined;
  const setting = (...keys: string[]): unknown => folder.value("pyproject.toml", ...keys);
  const extra = FOR_TESTS.find((name) => setting("project", "optional-dependencies", name));
  const group = FOR_TESTS.find((name) => setting("dependency-groups", name));
  const declared = JSON.stringify([
    setting("project", "dependencies"),
    extra && setting("project", "optional-dependencies", extra),
    group && setting("dependency-groups", group),
  ]);
  const runner = runnerOf(folder, [...requirements, "pyproject.toml", "setup.cfg", "setup.py", "tox.ini"]);
  const lacksPytest = (text: string): boolean => runner === "pytest" && !/\bpytest\b/.test(text);
  const python = uses("actions/setup-python", { "python-version": pythonVersion(folder) });
  const common = { sources: ["py", "pyi"], doubts: [] };

  if (folder.has("uv.lock") || (setting("project") && setting("tool", "uv"))) {
    const flags = [
      folder.has("uv.lock") && "--locked",
      setting("tool", "uv", "workspace") && "--all-packages",
      extra && `--extra=${extra}`,
      group && group !== "dev" && `--group=${group}`,
    ];
    const addsPytest = lacksPytest(declared + JSON.stringify(setting("tool", "uv", "dev-dependencies")));
    return {
      ...common,
      kind: "uv",
      steps: [python, uses("astral-sh/setup-uv", { "enable-cache": false, "ignore-empty-workdir": true })],
      setup: [["uv sync", ...flags.filter(Boolean)].join(" "), ...(addsPytest ? ["uv pip install pytest"] : [])],
      verify: runner ? [`uv run --no-sync python -m ${runner}`] : [],
    };
  }

  const isPackage = folder.has("setup.py") || setting("project") || setting("build-system");
  const wanted = [
    ...requirements.map((path) => `-r ${path}`),
    isPackage && (extra ? `-e ".[${extra}]"` : "-e ."),
    group && `--group ${group}`,
    lacksPytest(declared + requirements.map((path) => folder.text(path))) && "pytest",
  ].filter(Boolean);
  const other = ["poetry.lock", "pdm.lock", "Pipfile.lock"].find((name) => folder.has(name));
  return {
    ...common,
    kind: "pip",
    steps: [python],
    setup: [
      "python3 -m venv .venv",
      // Dependency groups came with pip 25.1.
      ...(group ? [".venv/bin/pip install --upgrade pip"] : []),
      ...(wanted.length > 0 ? [`.venv/bin/pip install ${wanted.join(" ")}`] : []),
    ],
    verify: runner ? [`.venv/bin/python -m ${runner}`] : [],
    doubts: other ? [`setup uses pip, which ignores ${other}. Change it if the tests need those versions.`] : [],
  };
}

function runnerOf(folder: Folder, manifests: string[]): string | undefined {
  const tests = folder.paths.filter((path) => TEST_FILE.test(path));
  if (tests.length === 0) return undefined;
  if (folder.has("pytest.ini", "conftest.py") || manifests.some((name) => /\bpytest\b/.test(folder.text(name))))
    return "pytest";
  if (folder.has("manage.py")) return "manage test";
  const [home = ".", ...elsewhere] = new Set(tests.map(posix.dirname));
  const cases = tests.filter((path) => /^\s*(async )?def test/m.test(folder.text(path)));
  const isUnittest = cases.every((path) => /\bTestCase\b/.test(folder.text(path)) && !path.endsWith("_test.py"));
  // Discovery passes over folders that are not packages, and would then pass with no tests.
  if (!isUnittest || elsewhere.length > 0) return "pytest";
  const isFound = home === "." || (!home.includes("/") && folder.has(`${home}/__init__.py`));
  return isFound ? "unittest" : `unittest discover -s ${quote([home])}`;
}

function pythonVersion(folder: Folder): string {
  const range = String(folder.value("pyproject.toml", "project", "requires-python") ?? "");
  const floor = Number(/(?:>=|==|~=)\s*3\.(\d+)/.exec(range)?.[1] ?? 0);
  const minor = floor > 0 && /<=?\s*3|==|~=/.test(range) ? floor : Math.max(floor, USUAL_MINOR);
  return pinnedVersion(folder, [".python-version"], "python") ?? `3.${minor}`;
}
