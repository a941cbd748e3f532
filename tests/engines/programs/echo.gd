extends "res://addons/kibitz/game.gd"
## A game whose state is its deal, so that a value goes into Godot and comes back.


func start(dealt: Variant, _rng: Rng) -> Dictionary:
	return {"dealt": dealt}


func actions(state: Dictionary, player: int) -> Array:
	return [state.dealt] if player == 0 else []


func outcome(_state: Dictionary) -> Variant:
	return null
