static class KibitzProgram
{
    static void Main() => Kibitz.Bridge.Run(new Joust());
}
