extends RefCounted
## One position on the line that a look-ahead is searching.

const _Candidate := preload("candidate.gd")
const _Judge := preload("judge.gd")

const _SOLID := 255
const _DOUBT := 0.9999


## What the table knows of a position.
class _Entry:
	var seat := -1
	var hint: int
	var depth: int
	var value: float
	var at_least: bool
	var at_most: bool


var state: Variant
var ply: int
var depth: int
var seat := 0
var raising := true
var together := false
## The set of seats that have let this tick go by.
var waited := 0
## How many times chance was sampled on the way here.
var luck := 0
## What to try. It is empty if [member best] is settled.
var options: Array[_Candidate] = []
## At the root, each option's worst sample.
var worst: PackedFloat64Array
## At the root, whether each option has ended the game in every sample.
var ends: Array[bool] = []
var index := 0
var alpha := 0.0
var beta := 1.0
var best := 0.0
var best_at := 0
## No deeper search could change its value: that rests on real endings alone.
var solid := true
## Who moves here was not drawn by lot.
var certain := true
var entry: _Entry
## The origin of the option that was best last time.
var hint := -1
## For the action in hand, if it draws chance.
var samples := 0
var sample := 0

var _total := 0.0
var _floor := 0.0
var _ceiling := 1.0


func _init(position: Variant, level: int, left: int) -> void:
	state = position
	ply = level
	depth = left


func narrow(low: float, high: float) -> void:
	alpha = low
	_floor = low
	beta = high
	_ceiling = high


func begin(actions: Array) -> void:
	for origin in actions.size():
		options.append(_Candidate.new(actions[origin], 0.0, origin))
	best = -1.0 if raising else 2.0
	if ply == 0:
		worst.resize(actions.size())
		worst.fill(1.0)
		ends.resize(actions.size())
		ends.fill(true)


## Take what the table knows. Returns whether that settles the value.
func recall() -> bool:
	if entry == null or entry.seat != seat:  # a key need not say who is to move
		return false
	hint = entry.hint
	var high := entry.at_least and (entry.at_most or entry.value >= beta)
	if entry.depth < depth or not (high or (entry.at_most and entry.value <= alpha)):
		return false
	best = entry.value
	solid = entry.depth == _SOLID
	return true


## Put the finished frame's value in the table.
func remember() -> void:
	if entry:
		entry.seat = seat
		entry.hint = options[best_at].origin
		entry.depth = _SOLID if solid else depth
		entry.value = best
		entry.at_least = best > _floor or best == 0
		entry.at_most = best < _ceiling or best == 1


## Take the value of the action or sample in hand. Returns whether that cuts the search short.
func back_up(value: float, is_solid: bool) -> bool:
	if ply == 0:
		worst[index] = minf(worst[index], value)
	if samples:
		_total += value
		sample += 1
		if sample < samples:
			return false
		value = _total / samples
		is_solid = false
		if absf(value - 0.5) > _Judge.FIRMEST:  # however they fell, it is not as sure as an ending
			value = 0.5 + (value - 0.5) * _DOUBT
		_total = 0.0
		samples = 0
		sample = 0
	options[index].value = value
	index += 1
	if alpha < beta:
		solid = solid and is_solid
	if value <= best if raising else value >= best:
		return false
	best = value
	best_at = index - 1
	if raising:
		alpha = maxf(alpha, value)
	else:
		beta = minf(beta, value)
	if alpha >= beta:  # the actions before this one no longer matter
		solid = is_solid and certain
	return alpha >= beta
