package schema

import "github.com/duskmsg/duskmsg/dusk"

// inputs reports new secrets in what an old mirror may send as an input, since an
// authority refuses an input that holds one. In a schema with kinds, any message of
// the client's can be an input.
//
// It asks a [Scope] what is secret, as the authority does. So it also finds a secret
// that was added to a packed type, or to the server's message of the same number.
func (c *comparison) inputs() {
	if len(c.old.Kinds) == 0 {
		return
	}
	top := scopes{c.old.Scope(FromClient), c.new.Scope(FromClient)}
	for _, before := range c.old.Messages {
		after := c.new.Message(before.Number, FromClient)
		if before.From != FromServer && after != nil {
			c.input(before.Type, top, site{label: "message " + after.Name, pos: after.Pos, name: after.Number, wrap: unwrapped})
		}
	}
}

// scopes are what the two versions say of one place.
type scopes struct{ old, new Scope }

// input looks at the t that an old mirror sends at a site, and then inside it.
func (c *comparison) input(t *Type, outer scopes, at site) {
	here := scopes{outer.old.Enter(at.name, t.Container(), t.Entity), outer.new.Enter(at.name, t.Container(), t.Entity)}
	if here.old.Secret() || c.entered[here] {
		return
	}
	c.entered[here] = true
	switch {
	case here.new.Secret():
		c.report(at, true, c.old, t.example(at.name), "it is now secret; a new authority distrusts an old mirror that sends this as an input")
	case t.Kind == KindList:
		_, now := here.new.Fit()
		for _, f := range t.List.Fields {
			inner := at.inside(t, f.Number)
			if now != nil && now.List != nil && now.List.Field(f.Number) != nil {
				after := now.List.Field(f.Number)
				inner = inner.about(now.List.Name+"."+after.Name, after.Pos)
			}
			c.input(f.Type, here, inner)
		}
	case t.Kind == KindKeyValue:
		c.input(t.Elem, here, at.valueOf(t))
	case t.Elem != nil && t.Container() == dusk.TypeList:
		c.input(t.Elem, here, at.inside(t, 0))
	}
}
