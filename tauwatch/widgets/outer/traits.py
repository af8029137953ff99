"""What is known of a client's terminal."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from tauwatch.common.colour_depth import Depth, depth_of
from tauwatch.runtime.terminal.emulator import Palette


@dataclass(frozen=True)
class Traits:
    """What a client's terminal can do: guessed from its environment, then learnt from its answers."""

    depth: Depth
    is_gnu_screen: bool = False
    has_kitty_keys: bool | None = None  # None until it has answered
    colours: Palette | None = None  # the same

    @classmethod
    def guess(cls, environment: Mapping[str, str]) -> Self:
        """The traits to assume until the terminal answers. tmux may call itself screen too."""
        is_gnu_screen = environment.get("TERM", "").startswith("screen") and "TMUX" not in environment
        return cls(depth_of(environment), is_gnu_screen)

    @property
    def usable_depth(self) -> Depth:
        """The colour depth to draw in.

        GNU screen passes COLORTERM on, and then reads the numbers of an RGB colour as other styles.
        """
        return Depth.INDEXED if self.is_gnu_screen and self.depth is Depth.TRUE else self.depth
