package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/fnv"
)

// bbolt keeps no checksum of most pages, and believes every count, offset and page number
// in them, even in its own Check. One wrong bit can send it round a loop for ever, or make
// it allocate until it dies. So this file follows those numbers first, with bounds.
//
// Pages 0 and 1 are headers, and the newer gives the root of a tree and the list of free
// pages. Every page starts with its id (8 bytes), its type (2), its count of elements (2)
// and its overflow (4), which is how many of the following pages it runs on into.
const (
	pageHeaderSize = 16
	elementSize    = 16

	branchPage   = 0x01
	leafPage     = 0x02
	freeListPage = 0x10

	bucketElement    = 0x01 // a leaf's flag for a value that is a tree of its own
	bucketHeaderSize = 16
	longFreeList     = 0xffff // as a count, says that the real one comes first in the list
)

var native = binary.NativeEndian

// A pageWalk visits each page of a file at most once.
type pageWalk struct {
	file     []byte
	pageSize uint64
	claimed  []bool // by page id
}

// checkPages returns an error unless bbolt can safely read this file.
func checkPages(file []byte, pageSize int) error {
	header, err := newestHeader(file, pageSize)
	if err != nil {
		return err
	}
	root := native.Uint64(header[16:])
	freeList := native.Uint64(header[32:])
	pages := native.Uint64(header[40:])
	if present := len(file) / pageSize; pages > uint64(present) {
		return fmt.Errorf("the file has %d of its %d pages", present, pages)
	}
	w := pageWalk{file: file, pageSize: uint64(pageSize), claimed: make([]bool, pages)}
	if err := w.checkFreeList(freeList); err != nil {
		return err
	}
	_, err = w.checkTree(root)
	return err
}

// newestHeader checks both header pages. If the newer is broken, bbolt falls back on
// the older, and the last save would be lost without a word.
func newestHeader(file []byte, pageSize int) (newest []byte, err error) {
	const transactionAt, hashAt = 48, 56
	if pageSize < pageHeaderSize+hashAt+8 || len(file) < 2*pageSize {
		return nil, fmt.Errorf("%d bytes can't hold two pages of %d", len(file), pageSize)
	}
	for id := range 2 {
		header := file[id*pageSize+pageHeaderSize:]
		hash := fnv.New64a()
		hash.Write(header[:hashAt])
		if hash.Sum64() != native.Uint64(header[hashAt:]) {
			return nil, fmt.Errorf("the checksum of page %d is wrong", id)
		}
		if newest == nil || native.Uint64(header[transactionAt:]) > native.Uint64(newest[transactionAt:]) {
			newest = header
		}
	}
	return newest, nil
}

func (w *pageWalk) claim(id uint64) error {
	if id < 2 || id >= uint64(len(w.claimed)) {
		return fmt.Errorf("page %d is not among its pages of data", id)
	}
	if w.claimed[id] {
		return fmt.Errorf("page %d is used twice", id)
	}
	w.claimed[id] = true
	return nil
}

// page claims a page and its overflow, and returns their bytes.
func (w *pageWalk) page(id uint64) ([]byte, error) {
	if err := w.claim(id); err != nil {
		return nil, err
	}
	page := w.file[id*w.pageSize:]
	if native.Uint64(page) != id {
		return nil, fmt.Errorf("page %d has the wrong id", id)
	}
	overflow := uint64(native.Uint32(page[12:]))
	for i := range overflow {
		if err := w.claim(id + 1 + i); err != nil {
			return nil, fmt.Errorf("page %d runs on for %d more: %w", id, overflow, err)
		}
	}
	return page[:(1+overflow)*w.pageSize], nil
}

func typeOf(page []byte) uint16  { return native.Uint16(page[8:]) }
func countOf(page []byte) uint64 { return uint64(native.Uint16(page[10:])) }

func (w *pageWalk) checkFreeList(id uint64) error {
	page, err := w.page(id)
	if err != nil {
		return err
	}
	count := countOf(page)
	ids := page[pageHeaderSize:]
	if count == longFreeList {
		count = native.Uint64(ids)
		ids = ids[8:]
	}
	if typeOf(page) != freeListPage || count > uint64(len(ids)/8) {
		return fmt.Errorf("page %d is not a list of free pages", id)
	}
	for i := range count {
		if err := w.claim(native.Uint64(ids[8*i:])); err != nil {
			return fmt.Errorf("the list of free pages: %w", err)
		}
	}
	return nil
}

// checkTree returns the first key under a page.
func (w *pageWalk) checkTree(id uint64) (firstKey []byte, err error) {
	page, err := w.page(id)
	if err != nil {
		return nil, err
	}
	if typeOf(page) == branchPage {
		return w.checkBranch(id, page)
	}
	return w.checkLeaf(id, page)
}

// A branch's element is the offset (4 bytes) and size (4) of a key, and a child's id (8).
// The key must be the child's first, since that is how a save finds the element again.
func (w *pageWalk) checkBranch(id uint64, page []byte) (firstKey []byte, err error) {
	count := countOf(page)
	if count == 0 || pageHeaderSize+count*elementSize > uint64(len(page)) {
		return nil, fmt.Errorf("page %d can't have %d children", id, count)
	}
	for i := range count {
		element := page[pageHeaderSize+i*elementSize:]
		key, err := w.checkTree(native.Uint64(element[8:]))
		if err != nil {
			return nil, err
		}
		start := uint64(native.Uint32(element))
		end := start + uint64(native.Uint32(element[4:]))
		if start == end || end > uint64(len(element)) || !bytes.Equal(element[start:end], key) {
			return nil, fmt.Errorf("key %d of page %d is wrong", i, id)
		}
		if i == 0 {
			firstKey = key
		}
	}
	return firstKey, nil
}

// A leaf's element is flags, the offset and size of a key, and the size of the value
// that follows the key: 4 bytes each.
func (w *pageWalk) checkLeaf(id uint64, page []byte) (firstKey []byte, err error) {
	if len(page) < pageHeaderSize || typeOf(page) != leafPage {
		return nil, fmt.Errorf("page %d has the wrong type", id)
	}
	count := countOf(page)
	if pageHeaderSize+count*elementSize > uint64(len(page)) {
		return nil, fmt.Errorf("page %d can't have %d values", id, count)
	}
	for i := range count {
		element := page[pageHeaderSize+i*elementSize:]
		keyStart := uint64(native.Uint32(element[4:]))
		keyEnd := keyStart + uint64(native.Uint32(element[8:]))
		valueEnd := keyEnd + uint64(native.Uint32(element[12:]))
		if keyStart == keyEnd || valueEnd > uint64(len(element)) {
			return nil, fmt.Errorf("value %d of page %d has the wrong place or size", i, id)
		}
		if i == 0 {
			firstKey = element[keyStart:keyEnd]
		}
		if native.Uint32(element)&bucketElement != 0 {
			if err := w.checkBucket(id, element[keyEnd:valueEnd]); err != nil {
				return nil, err
			}
		}
	}
	return firstKey, nil
}

// A bucket starts with the id of its root. If that is 0, its only leaf follows in the value.
func (w *pageWalk) checkBucket(id uint64, value []byte) (err error) {
	if len(value) < bucketHeaderSize {
		return fmt.Errorf("a bucket in page %d is cut short", id)
	}
	if root := native.Uint64(value); root != 0 {
		_, err = w.checkTree(root)
	} else {
		_, err = w.checkLeaf(id, value[bucketHeaderSize:])
	}
	return err
}
