package capture

import "container/list"

// A memoryBudget bounds what the conversations of a proxy hold in all. Past its
// limit, those that have been silent longest let go of their bytes.
type memoryBudget struct {
	limit, used int
	holders     list.List // of *share, silent longest first
}

// A share is one conversation's part of a memoryBudget.
type share struct {
	conversation *conversation
	size         int
	place        *list.Element // in holders, unless size is 0
}

// charge counts what a conversation holds now that it has been active, and makes
// room for that.
func (b *memoryBudget) charge(s *share) {
	b.release(s)
	s.size, _ = s.conversation.Held()
	if s.size > 0 {
		b.used += s.size
		s.place = b.holders.PushBack(s)
	}
	for b.used > b.limit {
		idlest := b.holders.Front().Value.(*share)
		idlest.conversation.Settle()
		for side := range idlest.conversation.streams {
			idlest.conversation.streams[side].free()
		}
		b.release(idlest)
	}
}

// release stops counting a share.
func (b *memoryBudget) release(s *share) {
	if s.place != nil {
		b.holders.Remove(s.place)
	}
	b.used -= s.size
	s.size = 0
	s.place = nil
}
