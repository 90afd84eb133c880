import { posix } from "node:path";
import { quote } from "shell-quote";
import type { Folder } from "../folder.ts";
import { type Project, pinnedVersion, uses } from "./project.ts";

const USUAL_MINOR = 13;
const FOR_TESTS = ["test", "tests", "testing", "dev"];
const REQUIREMENTS =
  /^(requirements([-_.](dev|tests?))?|(dev|test)[-_]requirements|requirements\/(base|dev|tests?))\.txt$/;
const TEST_FILE = /(^|\/)(test[^/]*|[^/]*_test)\.py$/;

/** What the tests need. `extra` and `group` name the parts of pyproject.toml that are there for them. */
type Needs = {
  requirements: string[];
  extra: string | undefined;
  group: string | undefined;
  runner: string | undefined;
};

export function pythonProject(folder: Folder): Project | undefined {
  const requirements = folder.paths.filter((path) => REQUIREMENTS.test(path));
  if (requirements.length === 0 && !folder.has("pyproject.toml", "setup.py")) return undefined;
  const needs = {
    requirements,
    extra: FOR_TESTS.find((name) => setting(folder, "project", "optional-dependencies", name)),
    group: FOR_TESTS.find((name) => setting(folder, "dependency-groups", name)),
    runner: runnerOf(folder, [...requirements, "pyproject.toml", "setup.cfg", "setup.py", "tox.ini"]),
  };
  const usesUv = folder.has("uv.lock") || (setting(folder, "project") && setting(folder, "tool", "uv"));
  const project = usesUv ? withUv(folder, needs) : withPip(folder, needs);
  const python = uses("actions/setup-python", { "python-version": pythonVersion(folder) });
  return { ...project, steps: [python, ...project.steps], sources: ["py", "pyi"] };
}

function withUv(folder: Folder, needs: Needs): Omit<Project, "sources"> {
  const { extra, group, runner } = needs;
  const flags = [
    folder.has("uv.lock") && "--locked",
    setting(folder, "tool", "uv", "workspace") && "--all-packages",
    extra && `--extra=${extra}`,
    group && group !== "dev" && `--group=${group}`,
  ].filter(Boolean);
  const addsPytest = lacksPytest(
    folder,
    needs,
    JSON.stringify(setting(folder, "tool", "uv", "dev-dependencies") ?? []),
  );
  return {
    kind: "uv",
    steps: [uses("astral-sh/setup-uv", { "enable-cache": false, "ignore-empty-workdir": true })],
    setup: [["uv sync", ...flags].join(" "), ...(addsPytest ? ["uv pip install pytest"] : [])],
    verify: runner ? [`uv run --no-sync python -m ${runner}`] : [],
    doubts: [],
  };
}

function withPip(folder: Folder, needs: Needs): Omit<Project, "sources"> {
  const { requirements, extra, group, runner } = needs;
  const isPackage = folder.has("setup.py") || setting(folder, "project") || setting(folder, "build-system");
  const wanted = [
    ...requirements.map((path) => `-r ${path}`),
    isPackage && (extra ? `-e ".[${extra}]"` : "-e ."),
    group && `--group ${group}`,
    lacksPytest(folder, needs, requirements.map((path) => folder.text(path)).join("\n")) && "pytest",
  ].filter(Boolean);
  const other = ["poetry.lock", "pdm.lock", "Pipfile.lock"].find((name) => folder.has(name));
  return {
    kind: "pip",
    steps: [],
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

/** The tests run on pytest, and nothing that gets installed names it. */
function lacksPytest(folder: Folder, { extra, group, runner }: Needs, alsoInstalled: string): boolean {
  const declared = JSON.stringify([
    setting(folder, "project", "dependencies"),
    extra && setting(folder, "project", "optional-dependencies", extra),
    group && setting(folder, "dependency-groups", group),
  ]);
  return runner === "pytest" && !/\bpytest\b/.test(declared + alsoInstalled);
}

function setting(folder: Folder, ...keys: string[]): unknown {
  return folder.value("pyproject.toml", ...keys);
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
  const range = String(setting(folder, "project", "requires-python") ?? "");
  const floor = Number(/(?:>=|==|~=)\s*3\.(\d+)/.exec(range)?.[1] ?? 0);
  const minor = floor > 0 && /<=?\s*3|==|~=/.test(range) ? floor : Math.max(floor, USUAL_MINOR);
  return pinnedVersion(folder, [".python-version"], "python") ?? `3.${minor}`;
}
