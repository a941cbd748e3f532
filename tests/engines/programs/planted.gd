extends "res://joust.gd"

@export var bug := ""


func actions(state: Table, player: int) -> Array:
	return [] if bug == "both" and state.knights[player].energy >= 14 else super(state, player)


func apply(state: Table, player: int, action: String, rng: Rng) -> Table:
	if action == "Gamble" and state.turn == 4:
		print("printing does no harm")
		if bug == "both":
			state.knights[2].health = 0  # the crash
	return super(state, player, action, rng)
