#nullable enable
namespace Kibitz
{
    using System;
    using System.Collections.Generic;
    using System.Linq;
    using System.Threading.Tasks;

    /// <summary>How greedy, beam and alphabeta decide: by looking ahead, and by whether to bank a score.</summary>
    sealed class Looker<TState, TAction> where TAction : notnull
    {
        readonly Banker banker = new();

        /// <returns>The choices to pick from, the best first, each with its lead as its value.</returns>
        public async ValueTask<List<(Choice<TAction> Choice, double Value)>> Search(Problem<TState, TAction> problem, Rng rng)
        {
            var (wasStuck, alone) = (banker.Stuck, problem.Judge.IsAlone);
            var (walker, first) = (new Walker<TState, TAction>(problem), new Lookahead<TState, TAction>(problem, wasStuck, 1));
            var found = await first.Run(problem.Choices, banker.LeastScore);
            if (first.MayBank && banker.IsWeary) found = found.GetRange(0, 1);
            // Against rivals, a deeper search may see threats that greedy play does not.
            else if (first.MayBank) found = await BankOrPlayOn(problem, found, walker, first.Depth == 1 || alone);
            banker.Note(found[0].Value);
            bool wanders = wasStuck && banker.Stuck && !first.MayBank;
            if (banker.MayBeStuck && alone) await banker.Review(walker, problem.Choices);
            var safe = found.FindAll(each => each.Value > 0);
            if (wanders && safe.Count > 0) return new() { rng.Choice(safe) };
            double Lead(double tilt) =>
                Math.Abs(tilt) > Judge<TState, TAction>.Firmest ? tilt * double.PositiveInfinity : problem.Judge.LeadOf(tilt + 0.5);
            return found.ConvertAll(each => (each.Choice, Lead(each.Value - 0.5)));
        }

        /// <summary>Search again, knowing whether playing on beats the ending that comes first among the options.</summary>
        async ValueTask<List<(Choice<TAction> Choice, double Value)>> BankOrPlayOn(
            Problem<TState, TAction> problem, List<(Choice<TAction> Choice, double Value)> options, Walker<TState, TAction> walker, bool trusted)
        {
            var (bank, onward) = (options[0], options.Skip(1).Select(each => each.Choice).ToList());
            if (await banker.Pays(walker, onward, bank.Value) is not bool pays)
                return options.OrderBy(each => -each.Value).ToList(); // there is no time left, so the first look must do
            ValueTask<List<(Choice<TAction> Choice, double Value)>> Look(List<Choice<TAction>> choices) =>
                new Lookahead<TState, TAction>(problem, banker.Stuck, pays ? 1 : bank.Value).Run(choices, double.PositiveInfinity);
            var found = await Look(pays && trusted ? onward : problem.Choices);
            // To the features, doing nothing looks safer than the risk that the walks found to pay.
            if (pays && trusted && walker.Favourite is { } favourite && walker.StandsStill(found[0].Value)) return await Look(new() { favourite });
            if (pays || found[0].Value > bank.Value + Banker.Slack) return found;
            return found.Where(each => !each.Choice.Identity.Equals(bank.Choice.Identity)).Prepend(bank).ToList();
        }
    }
}
