#nullable enable
namespace Kibitz
{
    using System;

    /// <summary>Connects a game to Kibitz.</summary>
    public static class Bridge
    {
        /// <summary>Answer the Kibitz that started this process, until it hangs up.</summary>
        public static void Run<TState, TAction>(Game<TState, TAction> game) where TAction : notnull
        {
            string[] address = (Environment.GetEnvironmentVariable("KIBITZ_CONNECT") ?? "").Split(':');
            using var line = address.Length == 2
                ? Line.To(address[0], int.Parse(address[1]))
                : new Line(Console.OpenStandardInput(), Console.OpenStandardOutput());
            var answers = new Answers<TState, TAction>(game);
            line.Send(Json.Write(answers.Hello(Environment.GetEnvironmentVariable("KIBITZ_TOKEN"))));
            while (line.Receive() is { } batch) line.Send(answers.Answer(batch));
        }
    }
}
