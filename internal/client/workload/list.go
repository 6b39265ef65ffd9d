package workload

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
)

type pagedList interface {
	runtime.Object
	GetContinue() string
}

// eachItem reads page by page, so that only one page is in memory at a time.
func eachItem[Item any, List pagedList](ctx context.Context, what string, list func(context.Context, metav1.ListOptions) (List, error), selector fields.Selector, visit func(*Item)) error {
	for options := (metav1.ListOptions{FieldSelector: selector.String(), Limit: pageSize}); ; {
		page, err := list(ctx, options)
		if err == nil {
			err = meta.EachListItem(page, func(object runtime.Object) error {
				visit(any(object).(*Item))
				return nil
			})
		}
		if err != nil {
			return fmt.Errorf("listing %s: %w", what, err)
		}
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return nil
		}
	}
}

func listItems[Item any, List pagedList](ctx context.Context, what string, list func(context.Context, metav1.ListOptions) (List, error), selector fields.Selector, keep func(*Item) bool) ([]Item, error) {
	var kept []Item
	err := eachItem(ctx, what, list, selector, func(item *Item) {
		if keep(item) {
			kept = append(kept, *item)
		}
	})
	return kept, err
}
