package memo_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/capz-sluice/sluice/internal/client/memo"
)

func TestOneLoadServesAllUntilItsTimeIsUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := memo.New[string, int32](time.Minute)
		var loads atomic.Int32
		expect := func(want int32) {
			got, err := cache.Get(t.Context(), "key", func() (int32, error) {
				time.Sleep(time.Second)
				return loads.Add(1), nil
			})
			if got != want || err != nil {
				t.Errorf("got load %d and %v, want load %d", got, err, want)
			}
		}
		var callers sync.WaitGroup
		for range 10 {
			callers.Go(func() { expect(1) })
		}
		callers.Wait()
		time.Sleep(59 * time.Second)
		expect(1)
		time.Sleep(2 * time.Second)
		expect(2)
		cache.Forget("key")
		expect(3)
	})
}

func TestAFailureIsNotKept(t *testing.T) {
	cache := memo.New[string, int](time.Minute)
	if _, err := cache.Get(t.Context(), "key", func() (int, error) { return 0, errors.New("down") }); err == nil {
		t.Fatal("the error was lost")
	}
	if got, err := cache.Get(t.Context(), "key", func() (int, error) { return 7, nil }); got != 7 || err != nil {
		t.Fatalf("got %d and %v", got, err)
	}
}

func TestACallerThatGivesUpFailsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := memo.New[string, int](time.Minute)
		hasty, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		go func() {
			_, _ = cache.Get(hasty, "key", func() (int, error) {
				<-hasty.Done()
				return 0, hasty.Err()
			})
		}()
		synctest.Wait()
		if got, err := cache.Get(t.Context(), "key", func() (int, error) { return 7, nil }); got != 7 || err != nil {
			t.Fatalf("got %d and %v", got, err)
		}
	})
}
