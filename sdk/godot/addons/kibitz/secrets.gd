extends RefCounted
## Keeps an opponent from reading a game's secrets.
##
## A search plays on from the state that it is given. Unless redeal first replaces what its seat
## cannot see, it knows every hidden card. So a game with no redeal must show no sign of a secret.

const _Game := preload("game.gd")
const _Rng := preload("rng.gd")
const _Tick := preload("tick.gd")
const _Values := preload("values.gd")

const _GAMES := 4
const _TICKS := 200
const _DRAWS := 6
const _CHOICES := 4
## The first few chances to compare views are all taken, and then one in so many.
const _FIRST_LOOKS := 16
const _LOOK_EVERY := 5

var _game: _Game
var _rng := _Rng.new()
var _tick: _Tick
var _ticks := 0
var _draws := 0


func _init(game: _Game) -> void:
	_game = game
	_tick = _Tick.new(game, _rng)


## Why a search may see secrets in the game, or "" if it can see none.
func find_sign() -> String:
	if is_same(_game.hidden, false) or _game._defines("redeal"):
		return ""
	if _game.hidden:
		return "hidden is true"
	if _game._defines("start"):
		return "it starts from a deal"
	if not _game.copyable:  # a new game might wipe out the one that is being played
		return ""
	_game.setup(_rng)
	if _rng.words() != _Rng.new().words():
		return "it starts with a random deal"
	for _number in _GAMES if _game._defines("show") else 0:
		var found := _sign_in_a_game()
		if found:
			return found
	return ""


## Play a random game, and look for a draw or a choice that show hides from a seat.
func _sign_in_a_game() -> String:
	var pick := func(_seat: int, options: Array) -> Variant: return _rng.choice(options)
	var state: Variant = _game.setup(_rng)
	var count := _tick.open(state)
	while count > 0 and _ticks < _TICKS:
		var picks := _tick.picks.slice(0, _tick.poll(count, pick))
		var number := _rng.randrange(1 << 30)
		var chance := _Rng.new(number)
		var next: Variant = _after(state, picks, chance)
		if chance.words() != _Rng.new(number).words():
			if _is_due(_draws) and _hides_draw(state, picks, number):
				return "show() hides a random draw"
			_draws += 1
		if _game.players > 1 and _is_due(_ticks) and _hides_choice(state, picks, number):
			return "show() hides a seat's choice"
		state = next
		count = _tick.open(state)
		_ticks += 1
	return ""


static func _is_due(count: int) -> bool:
	return count < _FIRST_LOOKS or count % _LOOK_EVERY == 0


func _hides_draw(state: Variant, picks: Array, number: int) -> bool:
	var twins := []
	for draw in _DRAWS:
		twins.append(_after(state, picks, _Rng.new(number + draw)))
	return _look_alike(twins, -1)


func _hides_choice(state: Variant, picks: Array, number: int) -> bool:
	var which := _rng.randrange(picks.size())
	var mover := _tick.seats[which]
	var options := _tick.offers[mover].filter(func(action: Variant) -> bool: return action != null)
	var twins := []
	for choice: Variant in _rng.sample(options, mini(options.size(), _CHOICES)):
		picks[which] = choice
		twins.append(_after(state, picks, _Rng.new(number)))
	return _look_alike(twins, mover)


func _after(state: Variant, picks: Array, chance: _Rng) -> Variant:
	var twin: Variant = _game.copy(state)
	for index in picks.size():
		twin = _game.apply(twin, _tick.seats[index], picks[index], chance)
	return twin


## Whether two different unfinished states look the same to some seat other than the mover.
func _look_alike(states: Array, mover: int) -> bool:
	var seen := {}
	for state: Variant in states:
		for seat in _game.players if _game.outcome(state) == null else 0:
			if seat == mover:
				continue
			var view := _Values.to_text([seat, _game.show(state, seat), _game.actions(state, seat)])
			if view in seen and _text_of(seen[view]) != _text_of(state):
				return true
			seen[view] = state
	return false


func _text_of(state: Variant) -> String:
	return _Values.to_text(_game.snapshot(state))
