"""The dashboard with its Review page, which needs the readers of recordings."""

from pathlib import Path
from typing import TYPE_CHECKING

from nodes.dashboard.node import Dashboard

if TYPE_CHECKING:
    from flask import Blueprint


class ReviewingDashboard(Dashboard):
    """The dashboard, in which the recordings of `folder` can also be scrubbed through and marked."""

    reviewable = True

    folder: Path = Path("recordings")

    def blueprints(self) -> list["Blueprint"]:
        from recorder.nodes.review_routes import review_routes

        return [review_routes(self.folder)]
