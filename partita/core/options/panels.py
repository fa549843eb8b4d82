"""The options of analyses whose people are seen several times."""

from typing import Any

from partita.core.errors import InputError
from partita.core.messages import option
from partita.core.options import kinds
from partita.core.options.declaration import Options, declare


class PanelOptions(Options):
    heading = "People and times"

    time: str | None = declare(
        kinds.Column(), "The column of times, which are numbers or dates.", basic=True
    )
    wave: list[str] = declare(
        kinds.Texts(),
        "In a wide file: a wave's columns, once for each wave; or all waves', with # where the "
        "names hold the time, as in '*_w#'.",
        default=[],
        metavar="[TIME=]COLS",
        basic=True,
    )

    def panel(self) -> dict[str, Any]:
        """The keyword `panel` of `read_table`."""
        if self.time is None and not self.wave:
            raise InputError(
                f"Say where the waves are. With a row for each person and time, give {option('id')}"
                f" and {option('time')}. With a row for each person, give {option('wave')}, as in "
                f"{option('wave', '*_w#')} for columns named like mood_w1 and mood_w2."
            )
        return {"time": self.time, "wave": self.wave}
