"""The screens. Most keys open a `Listing` or a `Sheet`, from a function in `tui.commands`."""
