// Records and `init` need this type, which .NET Standard 2.1 lacks. Delete this file if your project has its own.
#if !NET5_0_OR_GREATER
namespace System.Runtime.CompilerServices
{
    static class IsExternalInit { }
}
#endif
