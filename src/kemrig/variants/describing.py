"""Asks Make what a variant is, after linking or staging its files in the build tree."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from kemrig.building import compilers, make
from kemrig.core import git
from kemrig.core.errors import BuildError
from kemrig.core.values import Variant
from kemrig.core.workspace import Workspace, plain_name, point, short_digest
from kemrig.variants.dropin.preparing import mirror_of
from kemrig.variants.dropin.request import Request
from kemrig.variants.finding import Entry

_MACRO_FLAG = re.compile(r"(?<!\S)(-[DU])\s*(\S+)")


class Describer:
    def __init__(self, workspace: Workspace, primitives: str, cflags: str) -> None:
        """`primitives` and `cflags` are as the options of those names have them."""
        self.workspace = workspace
        self.compilers: Sequence[str] = []  # those that read the drop-ins
        self._primitives = primitives
        self._macro_flags = [option + macro for option, macro in _MACRO_FLAG.findall(cflags)]
        self._described: dict[tuple[Entry, frozenset[str]], Variant] = {}
        self._revisions: dict[Path, git.GitState] = {}

    def describe(self, entry: Entry, features: frozenset[str] = frozenset()) -> Variant:
        if (entry, features) not in self._described:
            makefile = self._link(entry)
            variables = make.names(entry.scheme, entry.name)
            if features:
                variables["FEATURES"] = " ".join(sorted(features))
            if entry.has_our_makefile and any(entry.directory.glob("*.[cS]")):
                variables |= compilers.for_describing() | {"CFLAGS": " ".join(self._macro_flags)}
            arguments = make.command(makefile, "describe", variables)
            done = make.run(self.workspace.build_tree, arguments, timeout=60)
            if done.status:
                read = "Makefile" if entry.has_our_makefile else "config.mk"
                raise BuildError(
                    f"Make cannot read {entry}:\n{done.messages}", f"mend {entry.directory / read}"
                )
            facts = make.facts(done.text)
            variant = Variant(
                entry.scheme,
                entry.name,
                entry.directory,
                makefile,
                facts,
                self.workspace,
                self._revision(entry.root),
                entry.primitive.name,
            )
            self._described[entry, features] = variant
        return self._described[entry, features]

    def _revision(self, root: Path) -> git.GitState:
        if root not in self._revisions:
            read = git.state_of_tree if root == self.workspace.tree else git.state_of
            self._revisions[root] = read(root)
        return self._revisions[root]

    def _link(self, entry: Entry) -> str:
        """Link the directory into the build tree, and return the path of its Makefile there."""
        plain = f"{plain_name(entry.scheme)}/{plain_name(entry.name)}"
        if entry.is_in(self.workspace.tree) and entry.has_our_makefile and plain == str(entry):
            return f"{entry.primitive.directory}/{entry}/Makefile"
        build_tree = self.workspace.build_tree
        name = plain_name(entry.name)
        scheme_file = self.workspace.root / entry.primitive.directory / entry.scheme / "scheme.mk"
        if entry.has_our_makefile:
            linked = build_tree / "external" / short_digest(entry.scheme, entry.directory) / name
            point(linked, entry.directory)
        else:
            request = Request(
                entry.path.resolve(),
                entry.scheme,
                self._family(entry),
                cache=self.workspace.build / "surveys",
                mirrors=build_tree / "external",
                primitives=self._primitives,
                macro_flags=self._macro_flags,
                compilers=self.compilers,
                primitive=entry.primitive,
            )
            linked = mirror_of(request).write(request.mirrors, name, entry.scheme)
        point(linked.parent / "scheme.mk", scheme_file)
        return str((linked / "Makefile").relative_to(build_tree))

    def _family(self, entry: Entry) -> Mapping[str, str]:
        """What our own reference says about a scheme, if we have one."""
        ours = entry.sibling_in(self.workspace.tree, "ref")
        return self.describe(ours).facts if ours.has_our_makefile else {}
