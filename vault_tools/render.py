"""Jinja templates: ours, or a project's own, which arrive with a clone and run in a sandbox."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from types import FrameType
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from jinja2.exceptions import SecurityError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from vault_tools import __version__, failures, files, language
from vault_tools.errors import VaultError
from vault_tools.vault import Vault

MAX_CHARS = 400_000
MAX_SECONDS = 1
# Filters and methods that make a huge string out of a small one.
_GROWING = {"center", "indent", "format", "batch", "slice", "ljust", "rjust", "zfill", "expandtabs"}


class BadTemplate(VaultError):
    """A project's own template does not render."""


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"*", "**", "%"})

    def call_binop(self, context: Any, operator: str, left: Any, right: Any) -> Any:
        if operator == "**" or not (isinstance(left, int) and isinstance(right, int)):
            raise SecurityError(f"the operator {operator} is not available here")
        return super().call_binop(context, operator, left, right)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        return attr not in _GROWING and super().is_safe_attribute(obj, attr, value)


class _Compiled(jinja2.BytecodeCache):
    """Compiling is slow. What it gives is code, and so is kept where no clone can write."""

    def __init__(self, vault: Vault) -> None:
        self.folder = os.path.join(vault.state, f"templates-{__version__}-{jinja2.__version__}")

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            bucket.bytecode_from_string(files.read(os.path.join(self.folder, bucket.key)))

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            files.write(os.path.join(self.folder, bucket.key), bucket.bytecode_to_string())


@cache
def _sandbox(vault: Vault | None) -> _Sandbox:
    """With no vault, our own templates alone."""

    def load(name: str) -> str | None:
        file = f"{os.path.basename(name)}.md.j2"
        own = files.read(vault.template(file), MAX_CHARS) if vault else b""
        return files.decode(own) or files.packaged("templates", file) or None

    sandbox = _Sandbox(
        loader=jinja2.FunctionLoader(load),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,
        bytecode_cache=_Compiled(vault) if vault else None,
    )
    sandbox.globals.clear()
    sandbox.filters = {name: f for name, f in sandbox.filters.items() if name not in _GROWING}
    return sandbox


@contextmanager
def _watched() -> Iterator[None]:
    """The sandbox stops neither a loop that prints nothing nor a string that keeps doubling."""
    deadline, earlier = time.monotonic() + MAX_SECONDS, sys.gettrace()

    def watch(frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_code.co_filename != "<template>":
            return None
        sizes = (len(value) for value in frame.f_locals.values() if isinstance(value, str | list))
        if time.monotonic() > deadline or max(sizes, default=0) > MAX_CHARS:
            raise VaultError("it takes too much time or memory")
        return watch

    sys.settrace(watch)
    try:
        yield
    finally:
        sys.settrace(earlier)


def render(vault: Vault, name: str, values: dict[str, Any]) -> str:
    """Fill a template. Pass only strings, numbers, lists and dicts: methods can be called."""
    values = values | {"_": language.of(vault).phrase}
    try:
        template, output = _sandbox(vault).get_template(name), ""
        with _watched() if os.path.isdir(vault.template("")) else nullcontext():
            for piece in template.generate(values):
                if len(output := output + piece) > MAX_CHARS:
                    raise VaultError("its output is too long")
        return output
    except Exception as error:  # A template can raise anything.
        line = ""
        if isinstance(error, jinja2.TemplateSyntaxError):
            name, line = error.name or name, f":{error.lineno}"
        path = f"{vault.settings.templates}/{name}.md.j2{line}"
        raise BadTemplate(f"{path}: {error}; mend or delete that template") from None


def render_anyway(vault: Vault, name: str, values: dict[str, Any]) -> str:
    """For hooks: a broken override is logged once, and our own template stands in."""
    try:
        return render(vault, name, values)
    except BadTemplate as error:
        if not any(f"{name}.md.j2" in cause for _, cause in failures.recent(vault)):
            failures.log(vault, str(error))
        return _sandbox(None).get_template(name).render(values, _=language.of(vault).phrase)
