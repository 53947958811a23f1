package cluster

// Peers counts the other nodes that this one has heard from.
func (m *member) Peers() int { return len(m.lease.Peers()) }

// InTouch reports whether the latest renewal of the lease was good.
func (m *member) InTouch() bool { return m.lease.InTouch() }

// Mailboxes counts the addresses at which anyone listens.
func (n *Node) Mailboxes() int {
	n.post.mu.Lock()
	defer n.post.mu.Unlock()
	return len(n.post.boxes)
}

// Subject is where messages of a name are published.
var Subject = Address.subject
