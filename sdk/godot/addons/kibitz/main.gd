extends SceneTree
## Gives Kibitz a game: godot --headless --script addons/kibitz/main.gd -- res://my_game.gd

const _Answers := preload("answers.gd")
const _Game := preload("game.gd")
const _Line := preload("line.gd")


# In the first frame the project's autoloads are ready. An error in _run cannot keep Godot open.
func _process(_delta: float) -> bool:
	var problem: Variant = _run(OS.get_cmdline_user_args())
	if problem:
		printerr(problem)
	quit(2 if problem else 0)
	return true


func _run(arguments: PackedStringArray) -> String:
	var script: GDScript = load(arguments[0]) if arguments else null
	if script == null or not script.can_instantiate():
		return (
			"Cannot load the game's script, which must follow `--` in the command. If a class_name "
			+ 'is not found, add to the .toml file: build = ["godot", "--headless", "--import"]'
		)
	var game := script.new() as _Game
	if game == null:
		return '%s must begin with: extends "res://addons/kibitz/game.gd"' % arguments[0]
	var address := OS.get_environment("KIBITZ_CONNECT")
	var line := _Line.new()
	if not address or not line.open(address.get_slice(":", 0), int(address.get_slice(":", 1))):
		return 'Kibitz starts this script, by a .toml file that says transport = "tcp".'
	var answers := _Answers.new(game)
	line.send(answers.hello().merged({"token": OS.get_environment("KIBITZ_TOKEN")}))
	var request := line.receive()
	while request:
		line.send(answers.answer(request.calls))
		request = line.receive()
	return ""
