extends Node
## The tests' project loads this as `Game`, a name that the addon must leave to its users.
