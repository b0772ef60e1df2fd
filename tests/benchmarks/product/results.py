"""The benchmark's rows, and how they are printed."""

from typing import NamedTuple

from support.timing import Cost


class Row(NamedTuple):
    """What a job cost us, and what it cost the `other`: the earlier commit, or a peer."""

    collection: str
    way: str
    job: str
    time: str
    ours: Cost
    theirs: Cost | None = None
    other: str = "earlier"

    @property
    def ratio(self):
        """How many times as fast we are."""
        return self.theirs.seconds / self.ours.seconds if self.theirs else float("inf")

    def __str__(self):
        def text(cost):
            return f"{cost.seconds:8.3f} s" + (
                f" {cost.gigabytes:5.2f} GB" if cost.gigabytes else " " * 9
            )

        beside = f"{self.ratio:6.2f} ×  {text(self.theirs)}  {self.other}" if self.theirs else ""
        what = f"{self.collection:10} {self.way:8} {self.job:42} {self.time:7}"
        return f"{what} {text(self.ours)}  {beside}".rstrip()


def print_worst_first(rows):
    print(
        "\nThe worst first. A job with nothing beside it is new, and the longest of those comes first."
    )
    for row in sorted(rows, key=lambda row: (row.ratio, -row.ours.seconds)):
        print(row)


def print_growth(rows, small, large):
    earlier = {row[1:4]: row.ours for row in rows if row.collection == small}
    grown = [
        (row.ours.seconds / earlier[row[1:4]].seconds, row)
        for row in rows
        if row.collection == large and row[1:4] in earlier
    ]
    if grown:
        print(f"\nHow many times as long each takes on {large} tunes as on {small}.")
    for times, row in sorted(grown, key=lambda pair: -pair[0]):
        print(f"{times:5.1f}  {row._replace(theirs=None)}")
