extends SceneTree
## Prints what Godot's own generator draws. See test_godot.py.


func _init() -> void:
	var all := []
	for number in 20:
		seed(number)
		var deck := [1, 2, 3, 4]
		var draws := [randi_range(3, 3), randi_range(9, 2), [7].pick_random(), randi() % 10]
		draws += [randi_range(0, 1_500_000_000), randi_range(-(1 << 31), (1 << 31) - 1)]
		deck.shuffle()
		all.append(draws + [deck, deck.pick_random()])
	print(JSON.stringify(all))
	quit()
