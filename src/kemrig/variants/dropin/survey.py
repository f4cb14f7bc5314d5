"""Asks the compiler what an implementation is: its names, its sources and its processor."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from kemrig.core.errors import BuildError
from kemrig.primitives import PRIMITIVES
from kemrig.variants.dropin import answers, interface, linking, processor
from kemrig.variants.dropin.mirror import Mirror
from kemrig.variants.dropin.processor import Processor
from kemrig.variants.dropin.recipe import Recipe
from kemrig.variants.dropin.text import without_comments
from kemrig.variants.dropin.trial import PROBE, Flags, Trial, Unit


@dataclass(frozen=True)
class Question:
    """Files go by their places in the mirror."""

    primitive: str
    flags: Flags
    compilers: list[str]  # the run's
    root: str  # for messages
    named: list[str]  # sources that are built whatever they hold
    own: list[str]
    borrowed: list[str]
    aside: list[str]  # those of `own` that count only if they are called
    apis: list[list[str]]  # the runner takes the first list of headers that names the functions
    sizes: dict[str, int | str]
    functions: dict[str, str]
    kernels: list[str]  # the reference's, by name
    wanted: list[str]  # symbols that are called from outside, beside the operations
    is_whole: bool  # no library or other part could define the operations
    arch: list[str]
    needs: list[str]
    machine_options: list[str]  # the -m options of its Makefile


@dataclass(frozen=True)
class Answer:
    names: interface.Names
    arch: list[str]
    needs: list[str]
    sources: dict[str, list[str]]  # for each architecture
    spare: list[str]  # sources that are built, though the KEM calls them on no processor
    reads: list[str]
    defines: list[str]
    unresolved: list[str]
    underscored: list[str]  # those of `unresolved` that a file defines with _ in front
    yielding: list[str]
    vector_on: list[str]  # the architectures for which portable code has vector code built
    unbuilt: dict[str, list[str]]  # files of vector code, for each architecture that builds none


def survey(mirror: Mirror, question: Question, cache: Path) -> Answer:
    def ask(home: Path) -> dict[str, object]:
        trial = Trial(home, question.flags, question.compilers)
        return asdict(_Survey(trial, question).answer())

    fields = answers.remembered(mirror, question, cache, ask)
    return Answer(**fields | {"names": interface.Names(**fields["names"])})


@dataclass(frozen=True)
class _Build:
    """What would be built for one processor."""

    target: Processor
    reached: list[Unit]
    built: list[Unit]
    foreign: list[Unit]  # the implementation's files that are for another processor
    unresolved: set[str]
    available: set[str]  # the symbols that any file defines, built or not

    @property
    def is_foreign(self) -> bool:
        return any(unit in self.foreign for unit in self.reached)


class _Survey:
    def __init__(self, trial: Trial, question: Question) -> None:
        self.trial, self.question = trial, question
        self.primitive = PRIMITIVES[question.primitive]
        needs = frozenset(question.needs)
        self.targets = [Processor(a, needs) for a in question.arch or processor.ARCHITECTURES]
        self.names = self._names()
        recipe = Recipe(
            sizes=self.names.sizes, functions=self.names.functions, undeclared=self.names.undeclared
        )
        headers = [f"../{place}" for place in self.names.headers]
        probe = interface.runner_api(recipe, headers, self.primitive)
        (trial.home / PROBE).write_text(probe + interface.caller(recipe, self.primitive))

    def _names(self) -> interface.Names:
        question, primitive = self.question, self.primitive
        for headers in question.apis:
            probe = interface.probe(headers, primitive)
            code, errors = self.trial.preprocessed_text(probe, self.targets[0])
            names = interface.names_in(code, headers, question.kernels, primitive)
            names = names.overruled(primitive, question.sizes, question.functions, code)
            if not names.undeclared and not names.unsized(primitive):
                return names
            if headers is question.apis[0] or not names.unsized(primitive):
                best = names
        if unsized := best.unsized(primitive):
            header = Path(next(iter(best.headers), "api.h")).name
            cause = f"{header} of {question.root} does not define CRYPTO_{unsized[0]}"
            remedy = "define it there, or in an adapter"
            raise BuildError(f"{cause}\n{errors}".strip(), remedy)
        return best

    def answer(self) -> Answer:
        builds = self._on_its_processors([self._fitted(target) for target in self.targets])
        if len(builds) == 1:
            builds = [self._with_all_it_uses(builds[0])]
        self._require_operations(builds)
        built = [unit for build in builds for unit in build.built]
        defines = {name for unit in built for name in unit.defines}
        unresolved = sorted({name for unit in built for name in unit.uses} - defines)
        reached = {unit.place for build in builds for unit in build.reached}
        is_portable = len(builds) == len(processor.ARCHITECTURES)
        return Answer(
            names=self.names,
            arch=[] if is_portable else [build.target.arch for build in builds],
            needs=sorted(builds[0].target.needs) if len(builds) == 1 else self.question.needs,
            sources={b.target.arch: [u.place for u in b.built if u.place != PROBE] for b in builds},
            spare=sorted({unit.place for unit in built} - reached),
            reads=sorted({place for unit in built for place in unit.reads}),
            defines=sorted(defines),
            unresolved=unresolved,
            underscored=[n for n in unresolved if any(f"_{n}" in b.available for b in builds)],
            yielding=sorted({unit.place for unit in built if linking.is_program(unit)}),
            vector_on=[b.target.arch for b in builds if is_portable and self._is_vector(b)],
            unbuilt={build.target.arch: self._unbuilt_vector_code(build) for build in builds},
        )

    def _link(self, target: Processor) -> _Build:
        question, trial = self.question, self.trial
        groups = [[PROBE, *question.named], question.own, question.borrowed]
        places = [place for group in groups for place in group]
        units = dict(zip(places, trial.units(places, target), strict=True))
        roots, own, borrowed = ([units[place] for place in group] for group in groups)
        wanted = [*question.wanted, *self.names.kernels.values()]
        choice = linking.choose(roots, wanted, own, borrowed, set(question.aside))

        def is_foreign(unit: Unit) -> bool:
            is_assembly = not unit.place.endswith(".c")
            return processor.is_foreign(
                unit.errors, trial.text(unit.place), is_assembly, target.arch
            )

        foreign = list(filter(is_foreign, [*choice.reached, *choice.spare]))
        built = [*choice.reached, *(unit for unit in choice.spare if unit not in foreign)]
        built.sort(key=lambda unit: unit.place)
        available = {name for unit in units.values() for name in unit.defines}
        return _Build(target, choice.reached, built, foreign, choice.unresolved, available)

    def _fitted(self, target: Processor) -> _Build:
        """With the optional instructions that a file lacks, if the KEM then uses that file."""
        plain = self._link(target)
        lacking = [
            unit
            for unit in plain.foreign
            if re.search(r"target feature|instruction requires: (sha|aes)", unit.errors)
        ]
        richer = target.with_features_of(self.trial.live_text(lacking, target))
        if richer == target:
            return plain
        build = self._link(richer)
        places = {unit.place for unit in lacking}
        return build if any(unit.place in places for unit in build.reached) else plain

    def _on_its_processors(self, builds: list[_Build]) -> list[_Build]:
        """An error that shows no other processor to be meant leaves the build in, to fail."""
        if self.question.arch:
            return builds
        fitting = [build for build in builds if not build.is_foreign]
        if not fitting:  # Clang refuses it everywhere
            places = {unit.place for build in builds for unit in build.foreign}
            text = "\n".join(map(self.trial.text, places))
            return [b for b in builds if processor.has_vector_code(text, b.target.arch)] or builds
        if featured := [b for b in fitting if b.target.needs != set(self.question.needs)]:
            return featured[:1]

        def lacks_assembly(build: _Build) -> bool:
            """Whether it calls what only another processor's assembly defines."""
            units = (u for other in fitting for u in other.reached if not u.place.endswith(".c"))
            return any(unit.defines & build.unresolved for unit in units if not unit.errors)

        return [build for build in fitting if not lacks_assembly(build)] or fitting

    def _with_all_it_uses(self, build: _Build) -> _Build:
        """Assemblers take any instruction without being told, so the text has to show those."""
        target = build.target
        if target.arch == "x86_64":
            target = target.with_features(processor.x86_features(self.question.machine_options))
        target = target.with_features_of(self.trial.live_text(build.reached, build.target))
        return build if target == build.target else self._link(target)

    def _require_operations(self, builds: Sequence[_Build]) -> None:
        probe = builds[0].reached[0]
        is_alone = all(len(build.reached) == 1 for build in builds)
        is_clear = not any(unit.errors for build in builds for unit in build.built + build.foreign)
        if self.question.is_whole and is_alone and is_clear:
            raise BuildError(
                f"{self.question.root} has no source of a {self.primitive.noun}",
                f"add the files that define {', '.join(sorted(probe.uses))}, "
                "or name its functions in an adapter",
            )

    def _is_vector(self, build: _Build) -> bool:
        live = self.trial.live_text(build.reached, build.target)
        return processor.has_vector_code(live, build.target.arch)

    def _unbuilt_vector_code(self, build: _Build) -> list[str]:
        """Only the raw text shows what the compiler skipped. It adds a note, and no more."""
        arch, trial = build.target.arch, self.trial
        aside = set(self.question.aside)
        places = {place for unit in build.built + build.foreign for place in unit.reads}
        places |= {place for place in aside if "main" not in trial.text(place)}
        texts = {place: without_comments(trial.text(place)) for place in places}
        holding = sorted(p for p in places if processor.has_vector_code(texts[p], arch))
        if holding and self._is_vector(build):
            return []
        return [place for place in holding if place.startswith("src/")]
