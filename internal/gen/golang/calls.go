package golang

// calls writes a session.Call for each call, which ties its number to its three types.
func (g *printer) calls() {
	for _, c := range g.protocol.Calls {
		if c.Request.Import != nil {
			continue
		}
		failure := "struct{}"
		if c.Fails != nil {
			failure = goType(c.Fails)
		}
		name := g.claim(g.global, "Call"+goName(c.Name), c.Decl)
		g.typeDoc(c.Decl, "%s is the call %s, for a client to Send and a server to Handle.", name, c.Name)
		g.line("var %s = session.Call[%s, %s, %s]{Name: %s}\n",
			name, goType(c.Request.Type.WithoutID()), goType(c.Returns), failure, c.Request.Symbol)
	}
}
