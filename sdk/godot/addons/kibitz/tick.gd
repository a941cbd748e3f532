extends RefCounted
## One round of asking the seats. It draws from its streams exactly as Kibitz's own loop does.

const _Game := preload("game.gd")
const _Rng := preload("rng.gd")

const OVER := -1
const STUCK := 0

var game: _Game
## The stream SEAT_ORDER.
var order: _Rng
## Each seat's actions.
var offers: Array[Array] = []
## The seats to ask, in order. After [method poll], those that act.
var seats: Array[int] = []
## After [method poll], their actions.
var picks := []
## Whether they choose simultaneously. It has a meaning only when several are asked.
var together := false


func _init(rules: _Game, seat_order: _Rng) -> void:
	game = rules
	order = seat_order
	offers.resize(game.players)
	seats.resize(game.players)
	picks.resize(game.players)


## List every seat's actions. Returns how many seats to ask, or OVER, or STUCK.
func open(state: Variant) -> int:
	if game.outcome(state) != null:
		return OVER
	var count := 0
	var bound := 0
	for seat in seats.size():
		var options := game.actions(state, seat)
		offers[seat] = options
		if options:
			seats[count] = seat
			count += 1
			if not may_wait(options):
				bound += 1
	if bound == 0:
		return STUCK
	if count == 1:
		return 1
	together = game.simultaneous(state)
	return count if together else _order_seats(count, bound)


## Ask the seats in order, by calling pick(seat, options). Returns how many act: one, unless they
## choose together.
func poll(count: int, pick: Callable) -> int:
	var acting := 0
	for index in count:
		var seat := seats[index]
		var action: Variant = pick.call(seat, offers[seat])
		if action != null:
			seats[acting] = seat
			picks[acting] = action
			acting += 1
			if not together:
				break
	return acting


## Whether WAIT is among the options. A typed array cannot hold it, and refuses to look.
static func may_wait(options: Array) -> bool:
	return not options.is_typed() and options.has(_Game.WAIT)


## A pick for which every seat chooses at random, each from its own stream.
static func random_seats(streams: Array[_Rng]) -> Callable:
	return func(seat: int, options: Array) -> Variant:
		return options[streams[seat].randrange(options.size()) if options.size() > 1 else 0]


## Seats that may wait come first, shuffled, and then one of those that must act.
func _order_seats(count: int, bound: int) -> int:
	var wanted := order.randrange(bound) if bound > 1 else 0
	var free := 0
	var last := 0
	for index in count:
		var seat := seats[index]
		if not may_wait(offers[seat]):
			last = seat if wanted == 0 else last
			wanted -= 1
		elif offers[seat].size() > 1:
			var place := order.randrange(free + 1) if free else 0
			seats[free] = seats[place]
			seats[place] = seat
			free += 1
	seats[free] = last
	return free + 1
