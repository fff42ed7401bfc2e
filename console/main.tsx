import '@fontsource-variable/inter/wght.css'
import '@fontsource-variable/jetbrains-mono/wght.css'
import './ui/theme.css'
import './ui/ui.css'
import { QueryClientProvider } from '@tanstack/react-query'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { Route, Router, Switch } from 'wouter'
import { ChatPage, StartPage } from './chat/chat-page.tsx'
import { ChildPage } from './child/child-page.tsx'
import { queries } from './client/request.ts'
import { readStored } from './client/storage.ts'
import { ComposePage } from './compose/compose-page.tsx'
import { DispatchPage } from './dispatch/dispatch-page.tsx'
import { FindPage } from './find/find-page.tsx'
import { FleetPage } from './fleet/fleet-page.tsx'
import { GoalsPage } from './goals/goals-page.tsx'
import { ReportPage } from './report/report-page.tsx'
import { Page, Shell } from './shell/shell.tsx'
import { followSignInLink, followSignOut, SignInPage } from './shell/sign-in.tsx'
import { ignoreRepeats } from './ui/keys.ts'
import { Empty } from './ui/notices.tsx'

const pages = (
  <Router base="/chat">
    <Shell>
      <Switch>
        <Route path="/" component={StartPage} />
        <Route path="/new">{() => <ComposePage />}</Route>
        <Route path="/fleet" component={FleetPage} />
        <Route path="/report" component={ReportPage} />
        <Route path="/find" component={FindPage} />
        <Route path="/goals" component={GoalsPage} />
        <Route path="/c/:id">{({ id }) => <ChatPage key={id} id={id} />}</Route>
        <Route path="/c/:id/dispatch">{({ id }) => <ComposePage key={id} conversationId={id} />}</Route>
        <Route path="/d/:id/:view?">{({ id, view }) => <DispatchPage key={id} id={id} view={view} />}</Route>
        <Route path="/child/:id">{({ id }) => <ChildPage key={id} id={id} />}</Route>
        <Page title="Not found">
          <Empty title="There is no such page" />
        </Page>
      </Switch>
    </Shell>
  </Router>
)

const root = document.getElementById('root')
const refusal = await followSignInLink()
followSignOut()
ignoreRepeats()
if (root) {
  createRoot(root).render(
    <StrictMode>
      <QueryClientProvider client={queries}>
        {readStored('key') && !refusal ? pages : <SignInPage error={refusal} />}
      </QueryClientProvider>
    </StrictMode>,
  )
}
