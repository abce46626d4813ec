"""Having the local models at hand: their first download, and an early start on loading."""

from collections.abc import Collection
from functools import partial

from rich.progress import BarColumn, DownloadColumn, Progress, SpinnerColumn, TaskID, TextColumn

from ibid.cpu import compute
from ibid.errors import IbidError
from ibid_gateway.cli.terminal import counted, messages, say, warn


async def fetch_models(names: Collection[str]) -> None:
    """A failure is only a warning: Ibid then ranks by words, and marks what it cannot check."""
    from ibid import local_models

    if not (missing := local_models.missing(names)):
        return
    say(f"First use: downloading {counted(len(missing), 'local model')}, this once.")
    columns = (
        SpinnerColumn(style="cyan", finished_text="[green]✓"),
        TextColumn("{task.description}"),
        BarColumn(),
        DownloadColumn(),
    )
    with Progress(*columns, console=messages, disable=not messages.is_terminal) as bars:
        for name in missing:
            bar = bars.add_task(name, total=None)
            try:
                await compute(local_models.fetch, name, partial(_advance, bars, bar, name))
            except IbidError as error:
                bars.remove_task(bar)
                warn(f"{error} Ibid goes on without it.")
                return
            bars.update(bar, description=name, completed=bars.tasks[-1].total)


async def preload(name: str) -> None:
    from ibid import local_models

    if not local_models.missing([name]):
        await local_models.load(name)


def _advance(bars: Progress, bar: TaskID, name: str, done: int, total: int) -> None:
    # Held one byte short, so that the spinner turns while the download is being converted.
    doing = f"{name} (converting)" if done >= total > 0 else name
    bars.update(bar, description=doing, completed=min(done, total - 1), total=total)
