package main

import (
	"fmt"
	"time"

	"github.com/duskmsg/duskmsg/netcode/cluster"
	"github.com/duskmsg/duskmsg/netcode/cluster/nats"
)

type clusterFlags struct {
	NATS      string        `name:"nats" placeholder:"URL" help:"Be one node of several, which share their rooms through this NATS server."`
	NATSCreds string        `name:"nats-creds" placeholder:"FILE" help:"The credentials file for NATS, if it needs one."`
	Advertise string        `placeholder:"URL" help:"Where players reach this node, if that isn't where it listens."`
	Lease     time.Duration `default:"15s" help:"How long a node may be silent before the others take its rooms."`
}

// connect returns the options of a node. Without --nats that is a cluster of one.
func (f clusterFlags) connect(p *program) (options cluster.Options, disconnect func(), err error) {
	options.Lease = f.Lease
	if f.NATS == "" {
		return options, func() {}, nil
	}
	options.Directory, err = nats.Connect(p.ctx, f.NATS, nats.Options{Name: "arena", CredentialsFile: f.NATSCreds, Logger: p.log})
	if err != nil {
		return options, nil, fmt.Errorf("--nats: %w", err)
	}
	return options, options.Directory.Close, nil
}
