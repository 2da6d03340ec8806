"""How to point each client at the scripted model, and what it calls its tools."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from rig.model import ROUND, SUBANSWER, SUBTASK, URL

HERE = Path(__file__).resolve().parent
BINARIES = Path(os.environ.get("E2E_CLIENTS") or HERE.parent / "node_modules/.bin").resolve()
NODE = Path(shutil.which("node") or "/usr/bin/node").parent
PATH = f"{NODE}:/usr/bin:/bin:/usr/sbin:/sbin"
KEY = "made-up-key-for-the-scripted-model"
# A command by which a headless client kills itself, and the exit code that it then has.
KILL, KILLED = 'kill -9 -- "-${CLIENT_GROUP:?}"', 137


def say(text, **more):
    return {"say": text, **more}


def call(tool, **args):
    return {"tool": tool, "args": args}


def strings(node):
    if isinstance(node, str):
        yield node
    elif isinstance(node, list | dict):
        for child in node.values() if isinstance(node, dict) else node:
            yield from strings(child)


class Client:
    """Works in `root`, a repository that it trusts, and keeps its own files in `home`."""

    full = 0  # A prompt size that sets off its automatic compaction.
    resume = ()  # The arguments that take up its last session.
    transcripts = ""  # Their folder, in its home.

    def __init__(self, root, home):
        self.root, self.home = root, home
        self.folder = root  # Where it is started.
        self.env = {}  # What the user's shell adds to its environment.
        self.output = ""  # What its last run printed.
        self.log = None  # The file of that run's requests.
        self.name = type(self).__name__.lower()

    def run(self, prompt, *steps, args=(), keys=(), code=0):
        """The text of each request that the main agent made. With `keys`, the UI runs instead."""
        out = Path(tempfile.mkdtemp(prefix=f"{self.name}-", dir=self.home.parent))
        command = [*self.program(), *self.arguments(prompt, args)]
        job = {"command": command, "steps": steps, "keys": keys}
        (out / "job.json").write_text(json.dumps(job))
        env = {"HOME": str(self.home), "TMPDIR": str(out), "LANG": "C.UTF-8"}
        env |= {"PATH": PATH, "SHELL": "/bin/bash"}
        unshare = ["unshare", "-n" if os.getuid() == 0 else "-rn"]
        with open(out / "output.txt", "w") as output:
            exited = subprocess.call(
                [*unshare, sys.executable, HERE / "inside.py", out],
                cwd=self.folder,
                env=env | self.configure() | self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self.output = (out / "output.txt").read_text()
        assert exited == code, self.output
        self.log = out / "requests.jsonl"
        return self.requests("main")

    def requests(self, kind):
        """The text of each request of one kind, such as `subagent`, in its last run."""
        requests = map(json.loads, self.log.read_bytes().splitlines())
        return ["\n".join(strings(r["body"])) for r in requests if r["kind"] == kind]

    def program(self):
        return [str(BINARIES / self.name)]

    def until(self, text):
        """A step that idles until a request holds `text`. `run` leaves out the earlier ones."""
        return self.shell(f"true {ROUND}") | {"until": text}

    def until_mcp(self):
        """A client may ask the model before a slow server is up."""
        note = self.mcp("note")
        return self.until(note.get("namespace", note["tool"]))

    def once_written(self, text, command="true"):
        """A step that runs `command` when the transcript holds `text`."""
        pattern = shlex.quote(f"[{text[0]}]{text[1:]}")  # This command is in the transcript too.
        written = f"grep -rqs --include='*.jsonl' {pattern} ~/{self.transcripts}"
        return self.shell(f"until {written}; do sleep 0.1; done; {command}")

    def save(self, path, content):
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content))


class Claude(Client):
    full, resume = 990_000, ("--continue",)
    transcripts = ".claude/projects"

    def configure(self):
        trusted = {str(self.root): {"hasTrustDialogAccepted": True}}
        self.save(".claude.json", {"hasCompletedOnboarding": True, "projects": trusted})
        switches = (
            "DISABLE_AUTOUPDATER DISABLE_TELEMETRY CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC "
            "CLAUDE_CODE_ENABLE_TODO_TOOLS"
        )
        model = {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_AUTH_TOKEN": KEY}
        return model | dict.fromkeys(switches.split(), "1")

    def arguments(self, prompt, args):
        if not prompt:  # The UI asks before it uses a tool.
            return list(args)
        allowed = ("--allowedTools", "Bash,Write,mcp__vault-memory")
        return ["-p", prompt, *allowed, "--permission-mode", "acceptEdits", *args]

    def shell(self, command):
        return call("Bash", command=command)

    def write(self, path, text):
        return call("Write", file_path=str(self.folder / path), content=text)

    def todo(self, text):
        return call("TaskCreate", subject=text, description=text)

    def delegate(self):
        task = {"description": "Look", "prompt": SUBTASK, "subagent_type": "general-purpose"}
        return [call("Agent", **task, run_in_background=False)]

    def mcp(self, tool, **args):
        return call(f"mcp__vault-memory__{tool}", **args)


class SdkHost(Claude):
    """One kind of program in `sdk_host.mjs`. The `args` of a run are the later messages."""

    def __init__(self, root, home, kind):
        super().__init__(root, home)
        self.kind = kind

    def program(self):
        return [str(NODE / "node"), str(self._host()), self.kind]

    def _host(self):
        """Node looks for the SDK beside the program, and the clients may be installed anywhere."""
        self.save("host/sdk_host.mjs", (HERE / "sdk_host.mjs").read_text())
        modules = self.home / "host/node_modules"
        if not modules.exists():
            modules.symlink_to(BINARIES.parent)
        return self.home / "host/sdk_host.mjs"

    def arguments(self, prompt, args):
        return [prompt, *args]


class Codex(Client):
    full, resume = 900_000, ("resume", "--last")
    transcripts = ".codex/sessions"
    # The arguments that turn its sandbox on. By default that may write /tmp, where tests work.
    sandbox = (
        "--sandbox=workspace-write",
        "--config=sandbox_workspace_write={exclude_slash_tmp=true, exclude_tmpdir_env_var=true}",
    )

    def configure(self):
        settings = f"""
            model = "gpt-5.5"
            model_provider = "mock"
            approval_policy = "never"
            sandbox_mode = "danger-full-access"  # Its sandbox keeps .git read-only.
            disable_paste_burst = true
            check_for_update_on_startup = false
            analytics.enabled = false
            features.daemon_auto_start = false
            tools.update_plan.enabled = true
            projects."{self.root}".trust_level = "trusted"
            [model_providers.mock]
            name = "mock"
            base_url = "{URL}/v1"
            env_key = "MOCK_API_KEY"
            wire_api = "responses"
        """
        self.save(".codex/config.toml", settings)
        return {"MOCK_API_KEY": KEY}

    def arguments(self, prompt, args):
        options = ["--dangerously-bypass-hook-trust", *args]
        return ["exec", *options, prompt] if prompt else options

    def shell(self, command):
        return call("exec_command", cmd=command)

    def write(self, path, text):
        patch = f"*** Begin Patch\n*** Add File: {self.folder / path}\n+{text}\n*** End Patch\n"
        return {"tool": "apply_patch", "args": patch}

    def todo(self, text):
        return call("update_plan", plan=[{"step": text, "status": "pending"}])

    def delegate(self):
        spawn = call("spawn_agent", message=SUBTASK) | {"namespace": "multi_agent_v1"}
        return [spawn, self.until(SUBANSWER)]

    def mcp(self, tool, **args):
        return call(tool, **args) | {"namespace": "mcp__vault_memory"}


class Gemini(Client):
    full, resume = 900_000, ("--resume", "latest")
    approval = "yolo"

    def configure(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        self.save(".gemini/settings.json", settings)
        self.save(".gemini/trustedFolders.json", {str(self.root): "TRUST_FOLDER"})
        return {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": KEY}

    def arguments(self, prompt, args):
        headless = ["-p", prompt] if prompt else []
        return [*headless, "--approval-mode", self.approval, "-m", "gemini-2.5-pro", *args]

    def shell(self, command):
        return call("run_shell_command", command=command)

    def write(self, path, text):
        return call("write_file", file_path=path, content=text)

    def todo(self, text):
        return call("write_todos", todos=[{"description": text, "status": "pending"}])

    def delegate(self):
        return [call("invoke_agent", agent_name="generalist", prompt=SUBTASK)]

    def mcp(self, tool, **args):
        return call(f"mcp_vault-memory_{tool}", **args)


class Copilot(Client):
    full, resume = 125_000, ("--continue",)
    transcripts = ".copilot/session-state"

    def configure(self):
        self.save(".copilot/config.json", {"trustedFolders": [str(self.root)]})
        model = {"COPILOT_PROVIDER_BASE_URL": f"{URL}/v1", "COPILOT_PROVIDER_API_KEY": KEY}
        quiet = {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}
        return model | quiet | {"COPILOT_MODEL": "gpt-4.1"}

    def arguments(self, prompt, args):
        return [
            *(["-p", prompt] if prompt else []),
            "--allow-all-tools",
            "--allow-all-paths",
            *args,
        ]

    def shell(self, command):
        return call("bash", command=command, description="Run")

    def write(self, path, text):
        return call("create", path=str(self.folder / path), file_text=text)

    def todo(self, text):
        query = f"INSERT INTO todos (id, title, status) VALUES ('a', '{text}', 'pending')"
        return call("sql", description="Plan", query=query)

    def delegate(self):
        task = {"name": "look", "description": "Look", "prompt": SUBTASK, "mode": "sync"}
        return [call("task", **task, agent_type="general-purpose")]

    def mcp(self, tool, **args):
        return call(f"vault-memory-{tool}", **args)


class OpenCode(Client):
    full, resume = 199_000, ("--continue",)

    def configure(self):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{URL}/v1", "apiKey": KEY},
            "models": {"m": {"tool_call": True, "limit": {"context": 200_000, "output": 8000}}},
        }
        settings = {"model": "mock/m", "share": "disabled", "provider": {"mock": provider}}
        self.save(".config/opencode/opencode.json", settings)
        unwanted = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        # Offline, its package install at start-up fails at once instead of retrying.
        return {f"OPENCODE_DISABLE_{name}": "1" for name in unwanted} | {
            "npm_config_offline": "true"
        }

    def arguments(self, prompt, args):
        return ["run", *args, prompt] if prompt else list(args)

    def shell(self, command):
        return call("bash", command=command, description="Run")

    def write(self, path, text):
        return call("write", filePath=str(self.folder / path), content=text)

    def todo(self, text):
        return call("todowrite", todos=[{"content": text, "status": "pending", "priority": "low"}])

    def delegate(self):
        return [call("task", description="Look", prompt=SUBTASK, subagent_type="general")]

    def mcp(self, tool, **args):
        return call(f"vault-memory_{tool}", **args)


CLIENTS = {kind.__name__.lower(): kind for kind in (Claude, Codex, Gemini, Copilot, OpenCode)}
