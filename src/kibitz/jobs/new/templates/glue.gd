extends "res://addons/kibitz/scene.gd"
## Tells Kibitz how to play this game. See "Godot" in Kibitz's manual.

var game: Node


# The number of seats. Count an enemy that the game itself plays as part of the game.
func _init() -> void:
	players = 1


func begin() -> void:
	game = open(ProjectSettings.get_setting("application/run/main_scene"))


# This offers every button on the screen. Offer the game's other moves too, as in:
# for card in game.hand: offer("play " + card.id, game.play.bind(card), "card:" + card.id)
func moves(_seat: int) -> void:
	offer_buttons(tree.root)


# Null while play goes on. Then true for a win and false for a loss, or a score for each seat.
func scores() -> Variant:
	push_error("The glue is not complete. Write scores() in kibitz_glue.gd")
	return null
