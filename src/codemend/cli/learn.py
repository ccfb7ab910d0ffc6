"""Build a library's rule pack from its release notes, its deprecation markers and its API."""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from codemend.catalog.pack import Pack
from codemend.catalog.packfile import dump_pack, load_pack, read_pack
from codemend.cli.options import given_options
from codemend.cli.terminal import YELLOW, Pen, complain, counted, printable
from codemend.errors import CodemendError
from codemend.learn import feed
from codemend.learn.fetch.index import Index
from codemend.learn.fetch.installed import find_installed
from codemend.learn.fetch.metadata import parse_version
from codemend.learn.fetch.pipconfig import read_pip_settings
from codemend.learn.fetch.selection import RELEASES
from codemend.learn.gather import Learned, Reporter, Request, came_from_index, learn, parse_request, read_requests
from codemend.project.environment import running_environment
from codemend.project.packs import RULES_FOLDER
from codemend.project.project import Project
from codemend.project.writing import write_file


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME[==VERSION]", help="a distribution, and a release that must be read")
    add("--list", type=Path, metavar="FILE", help="a file with one `NAME[==VERSION] [SOURCE...]` a line")
    add("--project", action="store_true", help="each dependency that has no pack, and new releases of those learned")
    sources = "an sdist, a wheel, a folder, a changelog, a site or a git address, instead of the index; repeatable"
    add("--from", dest="sources", action="append", default=[], metavar="SOURCE", help=sources)
    add("--index", action="store_true", help="read pip's index as well as the sources")
    add("--no-follow-links", action="store_true", help="do not visit the sites that a library's metadata names")
    add("--releases", type=int, default=RELEASES, metavar="N", help=f"how many minor versions to read ({RELEASES})")
    add("--out", type=Path, metavar="FILE", help=f"where to write the pack ({RULES_FOLDER.as_posix()}/NAME.json)")
    add("--feed", type=Path, metavar="DIR", help="write the packs to a feed, for `codemend sync`")
    add("--python", metavar="INTERPRETER", help="the interpreter or environment whose installed versions count")
    add("--no-cache", action="store_true", default=None, help="read every release afresh; downloads are still reused")


def run(args: argparse.Namespace) -> int:
    project = Project.holding(Path.cwd(), given_options(args))
    index = Index(read_pip_settings(_prefix(project)))
    named = [parse_request(name, tuple(args.sources)) for name in args.names]
    named += read_requests(args.list) if args.list else []
    _check_usage(args, named)
    wanted = {request.library: request for request in [*(_outdated(project, index) if args.project else ()), *named]}
    if not wanted:
        print("Every dependency has a pack." if project.declared else "Found no declared dependencies.")
    failed = set()
    for request in wanted.values():
        try:
            _learn(_completed(request, project, args), index, project, args)
        except CodemendError as error:
            failed.add(request.library)
            complain(str(error) if request.library in str(error) else f"{request.library}: {error}")
    # Some dependencies hold no Python at all, so only the failure of a named library, or of all, is the run's.
    return 2 if failed and (failed == wanted.keys() or any(request.library in failed for request in named)) else 0


def _check_usage(args: argparse.Namespace, named: list[Request]) -> None:
    if not (named or args.project):
        raise CodemendError("name a library, or give --list or --project; see `codemend learn --help`")
    if (args.sources or args.out) and (len(args.names) != 1 or args.list or args.project):
        raise CodemendError("--from and --out go with one named library")
    if args.out and args.feed:
        raise CodemendError("give either --out or --feed")
    if args.releases < 1:
        raise CodemendError("--releases must be at least 1")


def _prefix(project: Project) -> Path | None:
    """Return the folder of the project's environment, which may have pip settings of its own."""
    folders = project.environment.folders[:1] if project.environment else ()
    return next((parent for folder in folders for parent in folder.parents if (parent / "pyvenv.cfg").exists()), None)


def _outdated(project: Project, index: Index) -> Iterator[Request]:
    for library in project.declared:
        own = _pack_path(project, library)
        if library in project.without_pack or came_from_index(_earlier([own], library), index):
            yield Request(library)


def _pack_path(project: Project, library: str) -> Path:
    return project.root / RULES_FOLDER / f"{library}.json"


def _earlier(paths: list[Path], library: str) -> Pack | None:
    for path in paths:
        try:
            if (pack := read_pack(path)).library == library:
                return pack
        except CodemendError:
            continue  # A missing or damaged pack is about to be replaced.
    return None


def _used(project: Project, library: str) -> str | None:
    try:
        return project.dependencies().get(library)
    except CodemendError:
        return None  # The answer needs every pack to load, and this run may be the repair of one.


def _completed(request: Request, project: Project, args: argparse.Namespace) -> Request:
    """Add the options, and what the project knows of the library."""
    library = request.library
    if args.feed:
        earlier = [args.feed / x.filename for x in feed.read_index(args.feed) if x.library == library]
    else:
        earlier = [args.out or _pack_path(project, library)]
    installed = find_installed(library, (project.environment or running_environment()).folders)
    return replace(
        request,
        use_index=args.index,
        follow_links=not args.no_follow_links,
        reuse=not project.settings.no_cache,
        releases=args.releases,
        used=parse_version(_used(project, library) or (installed and installed.version)),
        installed=installed,
        is_local=any(requirement.local for requirement in project.requirements.get(library, ())),
        previous=_earlier(earlier, library),
    )


def _learn(request: Request, index: Index, project: Project, args: argparse.Namespace) -> None:
    library = request.library

    def progress(step: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\x1b[K{printable(step and f'{library}: {step}')[:79]}", end="", file=sys.stderr, flush=True)

    def warn(message: str) -> None:
        progress("")
        print(f"{Pen(sys.stderr)('warning', YELLOW)}: {library}: {printable(message)}", file=sys.stderr)

    try:
        learned = learn(request, index, Reporter(warn, progress))
    finally:
        progress("")
    data = dump_pack(learned.pack).encode()
    load_pack(data, f"the new pack for {library}")
    if args.feed:
        path = feed.publish(args.feed, library, data, write_file)
    else:
        path = args.out or _pack_path(project, library)
        write_file(path, data)
    _report(learned, path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _report(learned: Learned, path: Path) -> None:
    pack = learned.pack
    symbols = {rule.symbol for rule in pack.rules}
    fixed = {rule.symbol for rule in pack.rules if rule.new}
    span = " to ".join(dict.fromkeys([pack.versions[0], pack.versions[-1]]))
    notes = f"Release notes: {', '.join(learned.notes_from)}"
    lines = [
        f"{pack.library}: {counted(len(symbols), 'rule')}, {len(fixed):,} with a fix, "
        f"from {counted(len(pack.versions), 'release')} ({span})",
        f"  {notes if learned.notes_from else 'Found no release notes; learned from the markers and the API alone'}",
        f"  Wrote {path}",
    ]
    print(*map(printable, lines), sep="\n", flush=True)
