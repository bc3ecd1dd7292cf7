"""Finds a faulty line by trying small edits. All this runs beside the student's code, sandboxed.

`functions` holds that code as text and swaps edited versions in, cheaply where `holes` can. `bench`
runs them, and `fit` says how near they come. `sites` lists the places to edit, and `suspects` rules
some out. `expressions`, `additions`, `calls` and `statements` make the edits, `rounds` orders them,
and `search` tries them in turn. With the solution's values, `yardstick` chooses among those that
pass, and `substitution` finds the first wrong value where none does. `session` names the line and
the kind of fault.
"""
