"""A menu of the lab's kernels, for an explorer that has no notebook around it to open them."""

from collections.abc import Callable, Mapping

import ipywidgets

from isalab.paths import KERNELS, read_source

PROMPT = "choose..."


class Examples(ipywidgets.Dropdown):  # type: ignore[misc]
    value: str

    def __init__(self, on_choice: Callable[[Mapping[str, str]], None]) -> None:
        paths = [*sorted(KERNELS.glob("*.c")), *sorted(KERNELS.glob("loops/*.c"))]
        self._paths = {path.relative_to(KERNELS).as_posix(): path for path in paths}
        self._on_choice = on_choice
        help = "Open one of the lab's programs"
        super().__init__(description="Example", tooltip=help, options=[PROMPT, *self._paths])
        self.observe(self._chosen, "value")

    def follow(self, files: Mapping[str, str]) -> None:
        """An example that has been edited is no longer that example, and can be chosen again."""
        if self.value != PROMPT and files != self._files():
            self.value = PROMPT

    def _files(self) -> dict[str, str]:
        path = self._paths[self.value]
        return {path.name: read_source(path)}

    def _chosen(self, _change: object) -> None:
        if self.value != PROMPT:
            self._on_choice(self._files())
