// Invented news, for the pages' examples.

export const HEADLINES = [
  "Council approves second bridge over the river after two-year inquiry",
  "You Won't Believe What This Baker Found Inside Her Oven",
  "17 things only people who hate mornings will understand",
].join("\n");

export const RUSSIAN_HEADLINES = [
  "Городской совет утвердил строительство второго моста через реку",
  "Вы не поверите, что эта женщина нашла у себя в духовке!",
  "10 привычек, которые навсегда изменят вашу жизнь",
].join("\n");

export const REPORT = `Council approves second bridge over the river
The city council voted on Tuesday to build a second bridge over the river. Work on the bridge will \
start in March and last two years, the transport department said. The bridge will carry trams and \
bicycles, and the regional budget will cover half of its cost.
Residents of the east bank have asked for a crossing since the ferry closed. The ferry took \
workers to the harbour, and the journey by road now takes an hour. Traders at the harbour market \
say that the closure cost them a third of their customers.
Two council members voted against the plan. They said that the old bridge should be repaired \
first, because engineers found cracks in its piers last winter. The department replied that \
repairs would close the only road across the river. A public hearing on the tram route is planned \
for next month.`;

export const RUSSIAN_REPORT = `Совет утвердил строительство второго моста
Городской совет во вторник проголосовал за строительство второго моста через реку. Работы начнутся \
в марте и продлятся два года, сообщил департамент транспорта. По мосту пойдут трамваи, а половину \
расходов покроет областной бюджет.
Жители восточного берега просят о переправе с тех пор, как закрылся паром. Паром возил рабочих в \
порт, а дорога в объезд занимает час. Торговцы на рынке у порта потеряли треть покупателей.
Два депутата совета выступили против. Они считают, что сначала нужно отремонтировать старый мост: \
зимой инженеры нашли трещины в его опорах. В департаменте ответили, что ремонт перекроет \
единственную дорогу через реку. Слушания о маршруте трамвая пройдут в следующем месяце.`;
