"""The variants that a command can choose from, by scheme and name."""

from collections.abc import Iterable, Sequence

from kemrig.core.errors import UsageError, unknown_name
from kemrig.core.values import Variant
from kemrig.core.workspace import Workspace
from kemrig.variants.describing import Describer
from kemrig.variants.finding import Entry, find_all
from kemrig.variants.order import REFERENCE_NAMES


class Catalog:
    def __init__(
        self,
        workspace: Workspace,
        impls: Iterable[str] = (),
        primitives: str = "",
        cflags: str = "",
    ) -> None:
        self.workspace = workspace
        self.entries, self._checked_out, self.given = find_all(workspace, impls)
        self.schemes = list(dict.fromkeys(entry.scheme for entry in self.entries))
        self._describer = Describer(workspace, primitives, cflags)

    @property
    def checkout_schemes(self) -> list[str]:
        """Those of the workspace, if it is a checkout of pqm4 or pqax."""
        theirs = {entry.scheme for entry in self._checked_out}
        return [scheme for scheme in self.schemes if scheme in theirs]

    def is_built_in(self, entry: Entry) -> bool:
        return entry.is_in(self.workspace.tree)

    def require_scheme(self, scheme: str) -> None:
        if scheme not in self.schemes:
            error = unknown_name("scheme", scheme, self.schemes)
            adding = (
                "For another KEM, or any signature, put its code under crypto_kem/ or "
                f"crypto_sign/, or test or time it with --impl {scheme}=PATH"
            )
            raise UsageError(error.cause, f"{error.hint}.\n  {adding}")

    def find(self, scheme: str, name: str) -> Entry:
        self.require_scheme(scheme)
        entries = {entry.name: entry for entry in self.entries if entry.scheme == scheme}
        if name not in entries:
            raise unknown_name(f"{scheme} variant", name, entries)
        return entries[name]

    def reference(self, scheme: str) -> Entry | None:
        """The variant that the others must agree with."""
        entries = {entry.name: entry for entry in self.entries if entry.scheme == scheme}
        return next((entries[name] for name in REFERENCE_NAMES if name in entries), None)

    def featured_schemes(self) -> list[str]:
        """Those of the main table."""
        references = (self.reference(scheme) for scheme in self.schemes)
        return [
            entry.scheme
            for entry in references
            if entry and entry.has_our_makefile and self.describe(entry).words("FEATURED")
        ]

    def describe(self, entry: Entry, features: frozenset[str] = frozenset()) -> Variant:
        """Its sources may depend on `features`, the optional instructions that it may use."""
        return self._describer.describe(entry, features)

    def read_with(self, compilers: Sequence[str]) -> None:
        """A plan names its compilers, which then read the drop-ins."""
        self._describer.compilers = compilers
