"""Things that are found by name: the package's own, and those that users add."""

import re
from collections.abc import Iterator, Mapping
from typing import TypeVar

from pipeline.errors import InputError, warn

Item = TypeVar("Item")

NAME = re.compile(r"[^\W\d]\w{0,63}")  # it becomes part of specs and of folder names


class Registry(Mapping[str, Item]):
    """A mapping from lower-case names, which installed plugins extend.

    A plugin is an entry point in `group`, and importing it adds its items. Plugins are imported
    only when a name is unknown or all names are listed, so other runs do not wait for them.
    """

    def __init__(self, noun: str, group: str) -> None:
        self.noun = noun
        self.group = group
        self.built_in: dict[str, Item] = {}
        self.added: dict[str, Item] = {}
        self.plugins_loaded = False

    def add(self, name: str, item: Item) -> None:
        """Add a user's item. It replaces an earlier one, as when a notebook's cell runs again."""
        if not isinstance(name, str) or not NAME.fullmatch(name):
            raise InputError(
                f"A {self.noun} cannot be named {name!r}. Use up to 64 letters, digits and "
                "underscores, and do not start with a digit."
            )
        if name.lower() in self.built_in:
            raise InputError(f"{name!r} is the name of a built-in {self.noun}. Choose another.")
        self.added[name.lower()] = item

    def load_plugins(self) -> None:
        """Import the installed plugins, once. They replace nothing that the user has added."""
        if self.plugins_loaded:
            return
        from importlib.metadata import entry_points

        self.plugins_loaded = True
        added_before = dict(self.added)
        for entry_point in entry_points(group=self.group):
            try:
                entry_point.load()
            except Exception as error:  # a plugin's code may raise anything
                warn(f"The {self.noun} plugin {entry_point.value} cannot be loaded: {error!r}")
        self.added.update(added_before)

    def __getitem__(self, name: str) -> Item:
        if name in self.built_in:
            return self.built_in[name]
        if name not in self.added:
            self.load_plugins()
        return self.added[name]

    def __iter__(self) -> Iterator[str]:
        self.load_plugins()
        return iter([*self.built_in, *self.added])

    def __len__(self) -> int:
        self.load_plugins()
        return len(self.built_in) + len(self.added)
