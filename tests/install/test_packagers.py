"""After `init`, memory goes into no package, image or site."""

import json
import shutil
import tomllib

import pytest
import yaml

NPM = shutil.which("npm")  # Looked for before PATH is sealed.
INBOX = "wiki/Memory inbox.md"
BOTH = ["/.memory", f"/{INBOX}"]
ALL_NOTES = ["/.memory/**", f"/{INBOX}"]
HATCH = '[build-system]\nbuild-backend = "hatchling.build"\n'
PACKAGE = '{"name": "shop", "version": "1.0.0"}'


def patterns(repo, file):
    return [line for line in repo.read(file).splitlines() if line and not line.startswith("#")]


@pytest.mark.parametrize(
    ("given", "file", "lines"),
    [
        ({"pyproject.toml": HATCH}, ".gitignore", BOTH),
        ({"Dockerfile": ""}, ".dockerignore", BOTH),
        ({"deploy/api.Dockerfile": ""}, ".dockerignore", BOTH),
        ({"wiki/Dockerfile": ""}, "wiki/.dockerignore", ["/Memory inbox.md"]),
        ({"a/Dockerfile.dockerignore": ""}, "a/Dockerfile.dockerignore", BOTH),
        ({".dockerignore": ".memory/\n!**/*.md"}, ".dockerignore", [".memory/", "!**/*.md", *BOTH]),
        ({".dockerignore": "\ufeff**/.memory\r\n"}, ".dockerignore", ["**/.memory", BOTH[1]]),
        ({".gcloudignore": ""}, ".gcloudignore", BOTH),
        ({".vscodeignore": ""}, ".vscodeignore", [".memory/**", INBOX]),
        ({"package.json": PACKAGE}, "wiki/.gitignore", ["/Memory inbox.md"]),
        ({"package.json": PACKAGE, "wiki/.npmignore": ""}, "wiki/.npmignore", ["/Memory inbox.md"]),
        (
            {"MANIFEST.in": "graft wiki\n"},
            "MANIFEST.in",
            ["graft wiki", "prune .memory", "exclude wiki/Memory?inbox.md"],
        ),
    ],
)
def test_status_notices_a_packager_and_init_excludes_memory_from_it(repo, given, file, lines):
    for name, content in given.items():
        repo.write(name, content)
    assert any(file in warning for warning in repo.json("status")["warnings"])

    assert any(line.endswith(f" to {file}") for line in repo.json("init")["done"])

    assert patterns(repo, file) == lines and repo.json("status")["warnings"] == []


def test_a_project_whose_tools_cannot_reach_memory_is_left_alone(repo):
    repo.write("pyproject.toml", '[build-system]\nbuild-backend = "setuptools.build_meta"\n')
    repo.write("MANIFEST.in", "graft src\n")
    repo.write("web/package.json", PACKAGE)
    repo.write("mkdocs.yml", "site_name: Shop\n")
    repo.write("site/mkdocs.yml", "[not yaml")
    repo.commit("Package it")
    repo.run("init")
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("gitignore", "file", "settings", "expected"),
    [
        (
            "",
            "pyproject.toml",
            'ignore-vcs = true\nexclude = ["a"]',
            {"exclude": ["a", *ALL_NOTES]},
        ),
        ("", "hatch.toml", "ignore-vcs = true", {"exclude": ALL_NOTES}),
        ("shop/", "pyproject.toml", "", {"exclude": ALL_NOTES}),
        ("!*.md", "pyproject.toml", "", {"exclude": ALL_NOTES}),
        (
            "",
            "pyproject.toml",
            'artifacts = ["*"]',
            {"artifacts": ["*", "!/.memory/**", f"!/{INBOX}"]},
        ),
    ],
)
def test_hatchling_is_told_in_its_own_settings_where_it_would_not_obey_gitignore(
    repo, gitignore, file, settings, expected
):
    repo.write(".gitignore", gitignore)
    repo.write("pyproject.toml", HATCH)
    heading = "[build]" if file == "hatch.toml" else f"{HATCH}[tool.hatch.build]"
    repo.write(file, f"{heading}\n{settings}\n")
    repo.run("init")
    table = tomllib.loads(repo.read(file))
    build = table["build"] if file == "hatch.toml" else table["tool"]["hatch"]["build"]
    assert build["targets"]["sdist"] == expected and repo.json("status")["warnings"] == []


def test_init_fails_where_nothing_can_keep_the_inbox_out(repo):
    repo.run("init", "--inbox")
    repo.write("pyproject.toml", f'{HATCH}[tool.hatch.build.force-include]\nwiki = "shop/docs"\n')
    assert "force-include" in repo.out("init", code=1)


@pytest.mark.parametrize(
    "own",
    ["", "exclude_docs: old.md  # Mine\n", "exclude_docs: |\n    old.md\n\n", "INHERIT: b.yml\n"],
)
def test_mkdocs_keeps_its_own_exclusions_and_tags(repo, own):
    rest = "docs_dir: !ENV [DOCS, wiki]\nemoji: !!python/name:material.emoji\n"
    repo.write("mkdocs.yml", own + rest)
    repo.write("b.yml", "exclude_docs: 'old.md'")
    repo.run("init")
    file = "b.yml" if "INHERIT" in own else "mkdocs.yml"
    excluded = yaml.load(repo.read(file), yaml.BaseLoader)["exclude_docs"].splitlines()
    assert excluded == [*(["old.md"] if own else []), "/Memory inbox.md"]
    assert rest in repo.read("mkdocs.yml") and repo.json("status")["warnings"] == []


@pytest.mark.skipif(not NPM, reason="it needs npm")
@pytest.mark.parametrize(("wiki", "listed"), [("wiki", None), ("wiki", ["wiki"]), (".", ["*"])])
def test_npm_packs_the_wiki_and_no_memory(plain, wiki, listed):
    plain.write(
        "package.json", json.dumps(json.loads(PACKAGE) | ({"files": listed} if listed else {}))
    )
    plain.run("init", "--wiki", wiki, "--inbox")
    plain.record("1", ("prompt", "Add the ledger export."))
    options = ("--dry-run", "--json", "--offline", "--no-update-notifier")
    path = {"PATH": NPM.rpartition("npm")[0]}
    (package,) = json.loads(plain.call(NPM, "pack", *options, env=path).stdout)
    assert [file["path"] for file in package["files"] if ".md" in file["path"]] == [
        "wiki/Billing.md"
    ]


@pytest.mark.parametrize("own", ["", "tags: [mine]\nPublish: true\n"])
def test_the_inbox_tells_publish_and_quartz_to_leave_it_out(repo, own):
    repo.write(INBOX, f"---\nvault_memory: inbox\n{own}---\n")
    repo.run("init")
    properties = yaml.safe_load(repo.read(INBOX).split("---")[1])
    assert (properties["publish"], properties["draft"]) == (False, True)
    assert ("tags" in properties) == bool(own) and "Publish" not in properties
