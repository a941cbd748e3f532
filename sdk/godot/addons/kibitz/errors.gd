extends Logger
## Catches script errors. In Godot one raises nothing: the function just returns.

## The first error since [method take], as the protocol reports it.
var first := {}

var _thread := OS.get_thread_caller_id()


## The first error since the last call, or nothing.
func take() -> Dictionary:
	var error := first
	first = {}
	return error


func _log_error(
	function: String,
	file: String,
	line: int,
	code: String,
	rationale: String,
	_editor_notify: bool,
	error_type: int,
	backtraces: Array[ScriptBacktrace]
) -> void:
	if error_type == ERROR_TYPE_WARNING or OS.get_thread_caller_id() != _thread or first:
		return
	var frames := PackedStringArray([rationale if rationale else code])
	for trace in backtraces:
		for index in trace.get_frame_count():
			var place := [trace.get_frame_file(index), trace.get_frame_line(index)]
			frames.append("    at %s (%s:%d)" % ([trace.get_frame_function(index)] + place))
	if frames.size() == 1:
		frames.append("    at %s (%s:%d)" % [function, file, line])
	first = {"message": frames[0], "trace": "\n".join(frames)}
