package notify_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/capz-sluice/sluice/exp/api/v1alpha1"
	"github.com/capz-sluice/sluice/internal/report/notify"
)

const (
	secretPath = "/services/hidden_path?sig=s3cr3t"
	// markup stands for an approver's comment or an error from Azure.
	markup = `<!channel> & <https://example.com|click> [here](https://example.com) *now*`
)

// urlSecret serves sluice-system/hook.
type urlSecret struct {
	client.Reader
	url string
}

func (s urlSecret) Get(_ context.Context, key client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	if key.String() != "sluice-system/hook" {
		return errors.New("not found")
	}
	object.(*corev1.Secret).Data = map[string][]byte{"url": []byte(s.url)}
	return nil
}

func send(ctx context.Context, url string, format api.NotificationFormat) error {
	sender := &notify.Sender{Secrets: urlSecret{url: url}, Namespace: "sluice-system"}
	run := &api.UpdateRun{ObjectMeta: metav1.ObjectMeta{Name: "spring", UID: "6f1c"}, Spec: api.UpdateRunSpec{StrategyName: "shop"}}
	entry := &notify.Entry{HistoryEntry: api.HistoryEntry{Sequence: 7, Time: metav1.Unix(1_800_000_000, 0), Event: api.EventHalted, Wave: "v1.35.2", StageName: "prod", Message: markup}}
	return sender.Send(ctx, &api.Notification{Format: format, SecretRef: api.SecretReference{Name: "hook"}}, run, entry)
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestFormats(t *testing.T) {
	const footer = "Strategy shop, wave v1.35.2, stage prod, 2027-01-15 08:00 UTC"
	for format, test := range map[api.NotificationFormat]struct{ contentType, body string }{
		api.FormatSlack: {"application/json", `{"mrkdwn": false, "unfurl_links": false, "unfurl_media": false,
			"text": "Run spring has halted\n&lt;!channel&gt; &amp; &lt;https://example.com|click&gt; [here](https://example.com) *now*\n` + footer + `"}`},
		api.FormatTeams: {"application/json", `{"type": "message", "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive",
			"content": {"type": "AdaptiveCard", "version": "1.4", "body": [
				{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "Run spring has halted", "weight": "Bolder"}]},
				{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "` + markup + `"}]},
				{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "` + footer + `", "isSubtle": true}]}]}}]}`},
		api.FormatCloudEvents: {"application/cloudevents+json", `{"specversion": "1.0", "id": "6f1c-7-1800000000", "type": "dev.sluice.run.Halted",
			"source": "/apis/sluice.dev/v1alpha1/updateruns/spring", "time": "2027-01-15T08:00:00Z", "datacontenttype": "application/json",
			"data": {"run": "spring", "strategy": "shop", "sequence": 7, "time": "2027-01-15T08:00:00Z", "event": "Halted",
				"wave": "v1.35.2", "stageName": "prod", "message": "` + markup + `"}}`},
	} {
		t.Run(string(format), func(t *testing.T) {
			var got, want any
			url := serve(t, func(w http.ResponseWriter, r *http.Request) {
				_, password, _ := r.BasicAuth()
				if r.Method != http.MethodPost || r.URL.String() != secretPath || password != "pw" || r.Header.Get("Content-Type") != test.contentType+"; charset=utf-8" {
					t.Errorf("got %s %s with %v", r.Method, r.URL, r.Header)
				}
				_ = json.NewDecoder(r.Body).Decode(&got)
				w.WriteHeader(http.StatusAccepted)
			})
			url = strings.Replace(url, "//", "//ann:pw@", 1) + secretPath + "\n"
			if err := errors.Join(send(t.Context(), url, format), json.Unmarshal([]byte(test.body), &want)); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestErrorsSayWhatWentWrongWithoutTheURL(t *testing.T) {
	answering := func(status int, body string) string {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", secretPath)
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		})
	}
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	dropping, closed := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), httptest.NewServer(nil)
	endpoints := map[string]string{
		answering(410, "channel_is_archived"): "the endpoint answered with status 410 channel_is_archived",
		answering(404, "no "+secretPath):      "the endpoint answered with status 404",
		answering(403, "hidden_path"):         "the endpoint answered with status 403",
		answering(302, ""):                    "the endpoint answered with status 302",
		untrusted.URL:                         "the endpoint's certificate could not be verified",
		dropping:                              "the connection to the endpoint broke, or it does not speak the URL's protocol",
		closed.URL:                            "the endpoint could not be reached: connection refused",
		"":                                    "Secret sluice-system/hook must have the key url, with an https or http URL",
		closed.URL + "/%zz":                   "Secret sluice-system/hook must have the key url, with an https or http URL",
	}
	closed.Close()
	for url, want := range endpoints {
		if err := send(t.Context(), url+secretPath, api.FormatSlack); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRetryAfter(t *testing.T) {
	err := send(t.Context(), serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "30")
		w.WriteHeader(http.StatusTooManyRequests)
	}), api.FormatSlack)
	if refused, ok := errors.AsType[*notify.RefusedError](err); !ok || refused.RetryAfter != 30*time.Second {
		t.Errorf("got %#v", err)
	}
}

func TestAnEndpointThatHangsIsGivenUp(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	err := send(ctx, serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}), api.FormatSlack)
	if err == nil || !strings.Contains(err.Error(), "did not answer within") {
		t.Errorf("got %v", err)
	}
}
