"""Chooses a smaller model for a position, and turns the model's moves back into actions."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

from kibitz.backends.solitaire import cells_model, outlook
from kibitz.backends.solitaire.cards import lowest
from kibitz.backends.solitaire.cells_model import Chains, Parking
from kibitz.backends.solitaire.hole_model import Hole, Remains
from kibitz.backends.solitaire.layout import DRAW, Layout, action_of
from kibitz.backends.solitaire.plan import CELL, FOUNDATION, HOLE, RESERVE, STOCK, WASTE, Plan
from kibitz.backends.solitaire.rules import Rules
from kibitz.backends.solitaire.runs_model import (
    CARD,
    TO_CELL,
    TO_FOUNDATION,
    TO_HOST,
    WHERE,
    Runs,
    Sets,
)
from kibitz.backends.solitaire.tactics import Tactics
from kibitz.game.models import Model
from kibitz.game.rng import Rng

_UNUSED = Rng()


def model_for(rules: Rules, game: Tactics, state: Layout) -> Model | None:
    """The model whose conditions these rules meet, if there is one."""
    if not game.plan.single or rules.stock_to == "piles":
        return None
    only_piles = not (rules.stock or rules.reserve or rules.returns)
    if rules.goal == "hole":
        still = rules.build == rules.spaces == "none" and not (rules.cells or rules.reserve)
        if still and (rules.stock_to == "hole" or not rules.stock):
            model = _hole_model(game.plan, state, rules.wrap)
            return Model(*model, partial(_hole_steps, game.plan))
    elif rules.build == "alternate" and rules.groups == "built":
        return Model(*_runs_model(game.plan, state), partial(_run_steps, game))
    elif rules.cells and rules.groups == "none" and rules.goal != "suits" and only_piles:
        # It never empties a pile into the cells, so it would make `spaces_win` seem far too sure.
        return None if rules.spaces_win else _cells_model(game, state)
    return None


def _set_of(cards: list[int]) -> int:
    return sum(1 << card for card in cards)


def _pile_of(state: Layout, card: int) -> int:
    return next(pile for pile in range(CELL) if card in state.cards_of(pile))


def _chain(cards: list[int], uncovers: list[int]) -> int:
    """Note what each of these cards, listed top first, uncovers. Returns the top one as a set."""
    for card, below in pairwise(cards):
        uncovers[card] = 1 << below
    return _set_of(cards[:1])


def _hole_model(plan: Plan, state: Layout, wrap: bool) -> tuple[Hole, Remains]:
    uncovers, piles = [0] * 52, [state.cards_of(pile) for pile in range(plan.pile_count)]
    root = Remains(
        left=sum(map(_set_of, piles)),
        showing=sum(_chain(cards, uncovers) for cards in piles),
        stock=_chain(state.cards_of(STOCK), uncovers),
        rank=state.top[HOLE] >> 2,
    )
    bottoms = sum(_set_of(cards[-1:]) for cards in piles)
    high = sum(_set_of(cards[:-2]) for cards in piles)
    after, stock = [0] * 52, state.cards_of(STOCK)
    for index, card in enumerate(stock):
        after[card] = _set_of(stock[index + 1 :])
    return Hole(
        plan, uncovers, after, len(stock), bottoms, high, wrap and plan.rank_count % 2 == 1
    ), root


def _hole_steps(plan: Plan, state: Layout, card: int) -> list[int]:
    if card == state.top[STOCK]:
        return [DRAW]
    return [action_of(card, state.top.index(card), HOLE)]


def _cells_model(game: Tactics, state: Layout) -> Model:
    model, root = Parking(game.plan), Chains(founded=state.founded[0])
    for pile in range(game.plan.pile_count):
        for below, card in pairwise([cells_model.GROUND, *state.cards_of(pile)[::-1]]):
            model.lay(root, card, below)
    for card in state.top[CELL:FOUNDATION]:
        if card >= 0:
            root.park(card)
    patient = Model(model, root, partial(_cell_steps, game))

    def spell_out(line: Sequence[int]) -> tuple[Model, list[int]]:
        position, moves = model.copy(root), []
        for move in line:
            while move != cells_model.NO_MOVE:
                moves.append(move)
                model.make(position, move)
                move = model.sure_move(position)
        return patient, moves

    return replace(patient, root=replace(model.copy(root), eager=True), spell_out=spell_out)


def _cell_steps(game: Tactics, state: Layout, move: int) -> list[int]:
    """First the parking that the move takes for granted."""
    card, kind, target = cells_model.parts_of(move)
    state, steps = game.copy(state), list[int]()

    def shift(source: int, goal: int) -> None:
        steps.append(action_of(state.top[source], source, goal))
        game.apply(state, 0, steps[-1], _UNUSED)

    def park(pile: int) -> None:
        shift(pile, lowest(game.survey(state)[2]))

    def uncover(card: int) -> int:
        while card not in state.top:
            park(_pile_of(state, card))
        return state.top.index(card)

    if kind == cells_model.TO_FOUNDATION:
        goal = FOUNDATION + (card & 3)
    elif kind == cells_model.TO_SPACE:
        goal = lowest(game.survey(state)[1])
    else:
        goal = uncover(target)
    if kind == cells_model.IN_PLACE_OF:
        park(goal)
    shift(uncover(card), goal)
    return steps


def _runs_model(plan: Plan, state: Layout) -> tuple[Runs, Sets]:
    uncovers, carries, ahead = [0] * 52, [0] * 52, [0] * 52
    root = Sets(founded=state.founded[0], passes=state.passes)
    bottoms = blockers = 0
    piles = [_runs_of(plan, state, pile) for pile in range(plan.pile_count)]
    for runs in filter(None, piles):
        heads = [run[-1] for run in runs]
        root.loose |= _chain(heads, uncovers)
        root.placed |= _set_of(runs[0][:-1])
        root.waiting |= _set_of(heads)
        bottoms |= 1 << heads[-1]
        for index, head in enumerate(heads[:-1]):
            carries[head] = _set_of(runs[index + 1][:-1])
            buried = (card for run in runs[index + 1 :] for card in run)
            blockers |= any(plan.later[card] >> head & 1 for card in buried) << head
    root.grounded, root.loose = root.loose & bottoms, root.loose & ~bottoms
    root.cells = _set_of([card for card in state.top[CELL:FOUNDATION] if card >= 0])
    reserve, waste = state.cards_of(RESERVE), state.cards_of(WASTE)
    root.reserve, root.waiting = _chain(reserve, uncovers), root.waiting | _set_of(reserve)
    for card in waste[::-1] + state.cards_of(STOCK):
        ahead[card], root.stock = root.stock, root.stock | 1 << card
    root.turned = len(waste)
    multiples = _set_of([*range(0, 53, plan.draw_size)])
    applies = plan.fillers == plan.kings and not (plan.cell_count or plan.falling or reserve)
    easier = _outlook(plan, piles, uncovers) if applies and not any(carries) else outlook.Outlook()
    return Runs(plan, uncovers, carries, ahead, bottoms, blockers, multiples, easier), root


def _runs_of(plan: Plan, state: Layout, pile: int) -> list[list[int]]:
    """A pile's face-up runs and single face-down cards, all top first."""
    runs: list[list[int]] = []
    face_up = True
    for card in state.cards_of(pile):
        face_up &= card != state.cover[pile]
        if face_up and runs and plan.hosts[runs[-1][-1]] >> card & 1:
            runs[-1].append(card)
        else:
            runs.append([card])
    return runs


def _outlook(plan: Plan, piles: list[list[list[int]]], uncovers: list[int]) -> outlook.Outlook:
    sizes = [len(runs) + 1 for runs in piles]
    if len(piles) > outlook.MOST_PILES or math.prod(sizes) > outlook.MOST_POSITIONS:
        return outlook.Outlook()
    easier = outlook.Outlook(len(piles), beneath=uncovers, whole_deck=plan.deck)
    for pile, runs in enumerate(piles):
        easier.pile_cards[pile] = _set_of([run[-1] for run in runs])
        easier.strides[pile] = math.prod(sizes[:pile])
        easier.tableau |= sum(map(_set_of, runs))
    return easier


def _run_steps(game: Tactics, state: Layout, move: int) -> list[int]:
    """First the draws, or the hop of a run to the card's twin, that the move takes for granted."""
    card, where, top = move & CARD, move & WHERE, state.top
    bottom = card
    while bottom >= 0:
        bottom = state.under[bottom]
    steps: list[int] = []
    if -bottom in (STOCK, WASTE):
        source, steps = WASTE, [DRAW] * dict(game.reachable(state))[card]
    elif card in top:
        source = top.index(card)
    else:
        source = _pile_of(state, card)
        if where in (TO_FOUNDATION, TO_CELL):
            cards = state.cards_of(source)
            steps = [action_of(cards[cards.index(card) - 1], source, top.index(card ^ 1))]
    if where == TO_FOUNDATION:
        return [*steps, action_of(card, source, FOUNDATION + (card & 3))]
    _, spaces, cell = game.survey(state)
    goals = (
        cell if where == TO_CELL else game.piles_for(state, card) if where == TO_HOST else spaces
    )
    return [*steps, action_of(card, source, lowest(goals))]
