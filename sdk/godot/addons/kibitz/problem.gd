extends RefCounted
## All that one decision is about.

const _Budget := preload("budget.gd")
const _Judge := preload("judge.gd")

var judge: _Judge
## The bot's own copy, with the secrets redealt.
var state: Variant
var player: int
var actions: Array
var budget: _Budget
var skill: float
## The seed of the search's own chance.
var number: int
var has_redeal: bool
var has_features: bool
