"""The binding to the compiled core, checked array functions over it, and parallel blocks."""
