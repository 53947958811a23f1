package nats

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/duskmsg/duskmsg/netcode/cluster/internal/directory"
)

const (
	// bucketPatience bounds the wait for a NATS cluster that is starting.
	bucketPatience = time.Minute
	bucketRetry    = 250 * time.Millisecond
)

// awaitBucket tries again only on a NATS cluster, where any error may be that of an election.
func (e *engine) awaitBucket(ctx context.Context) (jetstream.KeyValue, error) {
	ctx, cancel := context.WithTimeout(ctx, bucketPatience)
	defer cancel()
	for {
		bucket, err := e.openBucket(ctx)
		switch {
		case err == nil:
			return bucket, nil
		case errors.Is(err, jetstream.ErrInvalidBucketName):
			return nil, fmt.Errorf("the name %q may have only letters, digits, - and _", e.options.Name)
		case e.isClustered():
		case errors.Is(err, nats.ErrNoResponders), errors.Is(err, jetstream.ErrJetStreamNotEnabled):
			return nil, fmt.Errorf("the server has no JetStream, which its flag -js turns on: %w", err)
		case !errors.Is(err, context.DeadlineExceeded):
			return nil, fmt.Errorf("bucket %q: %w", e.options.Name, err)
		}
		select {
		case <-time.After(bucketRetry):
		case <-ctx.Done():
			return nil, fmt.Errorf("bucket %q: %w", e.options.Name, err)
		}
	}
}

func (e *engine) isClustered() bool { return e.conn.ConnectedClusterName() != "" }

// openBucket takes a bucket that exists as it is, so that an operator may tune it.
func (e *engine) openBucket(ctx context.Context) (jetstream.KeyValue, error) {
	ctx, cancel := context.WithTimeout(ctx, directory.Timeout)
	defer cancel()
	bucket, err := e.jetStream.KeyValue(ctx, e.options.Name)
	if !errors.Is(err, jetstream.ErrBucketNotFound) {
		return bucket, err
	}
	config := jetstream.KeyValueConfig{Bucket: e.options.Name, TTL: directory.Retention, Replicas: e.options.Replicas}
	if config.Replicas <= 0 && e.isClustered() {
		config.Replicas = 3
	}
	return e.jetStream.CreateKeyValue(ctx, config)
}

// repair creates the bucket again if NATS has come back without it. The old handle then
// serves for the new bucket, since it knows it only by name.
func (e *engine) repair() {
	if !e.repairing.TryLock() {
		return
	}
	go func() {
		defer e.repairing.Unlock()
		e.openBucket(e.ctx) // if this fails, so does the next write, which tries again
	}()
}

func (e *engine) Get(ctx context.Context, key string) (directory.Entry, error) {
	if !e.connected.Load() {
		return directory.Entry{}, directory.ErrUnavailable
	}
	ctx, cancel := context.WithTimeout(ctx, directory.Timeout)
	defer cancel()
	entry, err := e.bucket.Get(ctx, key)
	if errors.Is(err, jetstream.ErrKeyNotFound) {
		return directory.Entry{}, nil
	}
	if err != nil {
		return directory.Entry{}, unavailable(err)
	}
	return directory.Entry{Value: entry.Value(), Revision: entry.Revision()}, nil
}

func (e *engine) Swap(ctx context.Context, key string, revision uint64, value []byte) (next uint64, err error) {
	if !e.connected.Load() {
		return 0, directory.ErrUnavailable
	}
	ctx, cancel := context.WithTimeout(ctx, directory.Timeout)
	defer cancel()
	if revision == 0 {
		next, err = e.bucket.Create(ctx, key, value) // also takes a key that an operator has deleted
	} else {
		next, err = e.bucket.Update(ctx, key, value, revision)
	}
	switch {
	case err == nil:
		return next, nil
	case errors.Is(err, jetstream.ErrKeyExists), errors.Is(err, jetstream.ErrKeyRevisionMismatch):
		return 0, directory.ErrConflict
	case errors.Is(err, jetstream.ErrNoStreamResponse):
		e.repair()
	}
	return 0, unavailable(err)
}

func unavailable(err error) error { return fmt.Errorf("%w: %w", directory.ErrUnavailable, err) }
