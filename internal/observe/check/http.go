package check

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/model/fleet"
)

func measureHTTP(ctx context.Context, exchange *exchange, check *api.HTTPCheck, subject fleet.Subject) error {
	pass, err := httpPass.compile(check.Pass)
	if err != nil {
		return fmt.Errorf("pass: %w", err)
	}
	address, err := expandURL(check.URL, valuesOf(subject))
	if err != nil {
		return fmt.Errorf("url: %w", err)
	}
	exchange.keepQuery(address)
	reply, err := exchange.get(ctx, address, check.SecretRef)
	if err != nil {
		return err
	}
	exchange.value = fmt.Sprintf("status %d", reply.status)
	holds, err := pass.holds(ctx, map[string]any{"status": reply.status, "body": decodeBody(reply.body)})
	switch {
	case err != nil:
		return fmt.Errorf("`%s` cannot be applied to the reply from %s (status %d): %w", check.Pass, address.Host, reply.status, err)
	case !holds:
		return badResultf("the reply from %s (status %d) does not meet `%s`", address.Host, reply.status, check.Pass)
	}
	return nil
}

// decodeBody returns JSON as its value, and anything else as text. Servers mislabel the content type too often to go by it.
func decodeBody(body []byte) (decoded any) {
	body = bytes.TrimSpace(bytes.TrimPrefix(body, []byte("\uFEFF")))
	if json.Unmarshal(body, &decoded) != nil {
		return strings.ToValidUTF8(string(body), "\uFFFD")
	}
	return decoded
}
