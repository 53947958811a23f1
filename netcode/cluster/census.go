package cluster

import (
	"sync"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
	"github.com/duskmsg/duskmsg/netcode/room"
)

const vacantClass = "vacant"

// A census counts a node's rooms and seats. While a room of some kind takes anyone, the node
// shares in the orders for that kind, so a free seat is found with no list of all rooms.
type census struct {
	node *Node

	mu        sync.Mutex
	rooms     map[string]room.Info
	seats     int
	vacant    map[string]*vacancies // by kind
	withdrawn bool
}

type vacancies struct {
	rooms int
	stop  func() // ends the subscription
}

func (c *census) load() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.rooms) + c.seats
}

// update looks at a room as it is now, so the order of the calls doesn't matter.
func (c *census) update(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	before, wasOpen := c.rooms[name]
	delete(c.rooms, name)
	if r := c.node.Find(name); r != nil {
		info := r.Info()
		c.rooms[name] = info
		c.count(info, +1)
	}
	if wasOpen {
		c.count(before, -1)
	}
}

func (c *census) count(info room.Info, sign int) {
	c.seats += sign * info.Players
	if c.withdrawn || info.Closed || info.Locked || info.HasPassword || info.Players >= info.Capacity {
		return
	}
	v := c.vacant[info.Kind]
	if v == nil {
		v = &vacancies{stop: c.node.engine.Share(directory.Name(vacantClass, info.Kind), c.node.takeOrder)}
		c.vacant[info.Kind] = v
	}
	v.rooms += sign
	if v.rooms == 0 {
		v.stop()
		delete(c.vacant, info.Kind)
	}
}

// withdraw offers no more free seats.
func (c *census) withdraw() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.withdrawn = true
	for _, v := range c.vacant {
		v.stop()
	}
	clear(c.vacant)
}
