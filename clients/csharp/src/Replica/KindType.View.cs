namespace DuskMsg
{
    using DuskMsg.Netcode;

    // A mirror has only a list of kinds. So each makes its own view, which needs neither reflection nor a generic
    // virtual method, and can be compiled ahead of time.
    public abstract partial class KindType
    {
        internal abstract View NewView(Mirror mirror);
    }

    public sealed partial class KindType<T>
    {
        internal override View NewView(Mirror mirror) => new View<T>(mirror, this);
    }
}
