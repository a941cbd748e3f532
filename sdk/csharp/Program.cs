static class Program
{
    static void Main() => Kibitz.Bridge.Run(new Joust());
}
