extends RefCounted
## When a search must stop, and when it must let a frame be drawn.

const _LEAST_SHARE := 1e-3

## Infinite if there is no limit.
var nodes := INF
var skill: float

var _share: float
var _slice: float
var _deadline := INF
var _slice_end: float


## A search works for [param slice] seconds a frame. Below a skill of 1, it has less of each limit.
func _init(own_skill: float, slice: float) -> void:
	skill = own_skill
	_share = pow(_LEAST_SHARE, 1 - skill)
	_slice = slice
	_slice_end = _now() + slice


## Set the limits at full skill. A limit of 0 is none.
func limit(most_nodes: float, seconds: float) -> void:
	if most_nodes:
		# The slack is for runtimes that disagree on a power's last bit.
		nodes = ceilf(most_nodes * _share - 1e-6)
	if seconds:
		_deadline = minf(_deadline, _now() + maxf(seconds * _share, minf(seconds, 0.02)))


func hurry() -> void:
	_deadline = 0.0


func is_out_of_time() -> bool:
	return _deadline < INF and _now() >= _deadline


func needs_pause() -> bool:
	return _slice < INF and _now() >= _slice_end


func pause() -> void:
	await (Engine.get_main_loop() as SceneTree).process_frame
	_slice_end = _now() + _slice


static func _now() -> float:
	return Time.get_ticks_usec() / 1e6
